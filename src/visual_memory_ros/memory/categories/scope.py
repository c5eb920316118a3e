"""The features that a group of categories may rest on."""

from collections.abc import Sequence

import numpy as np

from visual_memory_ros.arrays import Floats, Ids
from visual_memory_ros.features.profiles import Profile
from visual_memory_ros.memory.spelling import COLOUR, KIND

COLOUR_CHANNEL = "colour"
SHAPE_CHANNEL = "shape"


class Scope:
    """Colours get the colour channel, kinds all others, and any other property everything.

    A few objects cannot tell colour from shape: of a red cup and a blue car, either explains
    every word.
    """

    def __init__(self, profile: Profile, group: str) -> None:
        self.group = group
        self.channels: dict[str, slice] = {}
        """Columns of what `take` returns."""
        self.width = 0
        self._sources = []
        for name, source in profile.channels.items():
            if group != (KIND if name == COLOUR_CHANNEL else COLOUR):
                self.channels[name] = slice(self.width, self.width + source.stop - source.start)
                self.width = self.channels[name].stop
                self._sources.append(source)
        self.usual_channel = COLOUR_CHANNEL if group == COLOUR else SHAPE_CHANNEL

    def take(self, vectors: Sequence[Floats]) -> Floats:
        """(n, width) from whole feature vectors."""
        views = np.empty((len(vectors), self.width), np.float32)
        for view, vector in zip(views, vectors, strict=True):
            for columns, source in zip(self.channels.values(), self._sources, strict=True):
                view[columns] = vector[source]
        return views


def members_by_group(groups: Sequence[str]) -> dict[str, Ids]:
    """The positions of each group's categories."""
    names = np.array(groups, object)
    return {group: np.flatnonzero(names == group) for group in dict.fromkeys(groups)}


def unit(rows: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", rows, rows))[..., None]
    return np.asarray(rows / np.maximum(lengths, 1e-12), np.float32)
