"""What each profile's feature vector holds. Light to import: it loads no extractor."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Space:
    """The columns that one kind of memory compares."""

    columns: slice
    similarity_scale: float
    """The papers' sigma in `exp(-|x - r|^2 / sigma)`."""


@dataclass(frozen=True)
class Profile:
    name: str
    size: int
    objects: Space
    categories: Space
    channels: Mapping[str, slice]
    """What a category can rest on, by its users' name: columns within `categories`."""
    short_term_capacity: int


PAPER = Profile(
    name="paper",
    size=19_908,
    objects=Space(slice(0, 3_392), 150.0),
    categories=Space(slice(3_392, 19_908), 1_000.0),
    channels={
        "colour": slice(3_392, 3_608),
        "shape": slice(3_608, 19_808),
        "parts": slice(19_808, 19_908),
    },
    short_term_capacity=1_000,
)
# Its columns: balanced colours 243, texture 672, colours 243, embedding 1,280, layout 840.
DEFAULT = Profile(
    name="default",
    size=3_278,
    objects=Space(slice(0, 2_438), 1.0),
    categories=Space(slice(915, 3_278), 1.0),
    channels={"colour": slice(915, 1_158), "shape": slice(1_158, 3_278)},
    short_term_capacity=3_000,
)
PROFILES = {profile.name: profile for profile in (DEFAULT, PAPER)}
