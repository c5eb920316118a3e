"""A result of a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from visual_memory_ros.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Found:
    name: str | None
    """None for a thing that is known only by its categories."""
    score: float
    """0.5 to 1, higher for surer."""
    categories: list[str]
    box: tuple[int, int, int, int]
    """x, y, width and height of its visible part."""
    mask: Mask
    """Of the image's size."""
    position: tuple[float, float, float] | None = None
    """Its centre, in metres. None without depth on it, as are the fields below."""
    size: tuple[float, float, float] | None = None
    """Of the box around it, along that box's axes: length, width and height."""
    orientation: tuple[float, float, float, float] | None = None
    """Of those axes, as a quaternion: x, y, z and w. On a table, the third points up."""
    points: Floats | None = None
    """(n, 3) of its visible surface."""


class _Labelled(Protocol):
    @property
    def name(self) -> str | None: ...

    @property
    def categories(self) -> Sequence[str]: ...


def words_for(found: _Labelled) -> str:
    """What a result, or its message, is called."""
    return found.name or " ".join(found.categories)
