"""Keeps one track id for as long as one object is shown."""

import math
from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.attention.region import Region

PATIENCE = 0.25
"""Seconds for which a track outlives frames in which its object isn't found."""
SWAP = 0.27
"""The Hellinger distance between two frames' colours that a steady object stays below."""
SHADES, HUES = 8, 12


@dataclass(frozen=True)
class Track:
    id: int
    stamp: int
    region: Region
    colours: Floats
    size: float
    """The object's extent times its distance, which stays the same as it comes and goes."""
    unrest: float = 0.1
    """How much its colours have lately changed from frame to frame."""


class Tracker:
    """A track ends when its object is lost, or changes its look more abruptly than by turning."""

    def __init__(self, first_id: int) -> None:
        self._next_id = first_id
        self._track: Track | None = None

    def end(self) -> None:
        self._track = None

    def miss(self, stamp: int) -> None:
        """A frame with no object."""
        if self._track and stamp - self._track.stamp > PATIENCE * 1e9:
            self.end()

    def choose(self, regions: list[Region]) -> Region:
        """Prefers what is near, central, not tiny, held, and tracked already."""

        def cost(region: Region) -> float:
            height, width = region.figure.shape
            off_centre = math.dist(region.middle, (width / 2, height / 2)) / width
            tracked = self._track is not None and _shift(self._track.region, region) < 0.5
            small = 1 / math.sqrt(np.count_nonzero(region.weights))
            return (
                region.distance + 0.6 * off_centre + 4 * small - 0.12 * tracked - 0.2 * region.held
            )

        return min(regions, key=cost) if len(regions) > 1 else regions[0]

    def follow(self, region: Region, overview: Pixels, stamp: int) -> Track:
        colours, size = _colours(overview, region), region.extent * region.distance
        if old := self._track:
            change = float(np.linalg.norm(colours - old.colours)) / math.sqrt(2)
            seconds = (stamp - old.stamp) / 1e9
            allowed = min(SWAP + 1.5 * old.unrest + 0.5 * max(seconds - 0.07, 0), 0.65)
            leapt = _shift(old.region, region) > 1 + 5 * seconds
            if change < allowed and not leapt:
                # Both are quick to grow and slow to shrink.
                size = max(size, 0.7 * old.size + 0.3 * size)
                unrest = old.unrest + (change - old.unrest) * (0.5 if change > old.unrest else 0.25)
                self._track = Track(old.id, stamp, region, colours, size, unrest)
                return self._track
        self._track = Track(self._next_id, stamp, region, colours, size)
        self._next_id += 1
        return self._track


def _shift(old: Region, new: Region) -> float:
    """In sizes of the object."""
    return math.dist(old.middle, new.middle) / max(old.extent, new.extent)


def _blur(bins: int, spill: float) -> Floats:
    neighbours = np.eye(bins, k=1) + np.eye(bins, k=-1)
    return ((1 - 2 * spill) * np.eye(bins) + spill * neighbours).astype(np.float32)


_BLUR_SHADES, _BLUR_HUES = _blur(SHADES, 0.2), _blur(HUES, 0.1)


def _colours(overview: Pixels, region: Region) -> Floats:
    """The root of a soft histogram of log brightness and of the shares of blue and red."""
    head = region.weights > 0
    blue, green, red = overview[head].T.astype(np.float32) + 12
    total = blue + green + red
    axes = np.array([2.5 * np.log(total / 36), HUES * blue / total, HUES * red / total])
    shade, blueness, redness = axes.astype(np.intp)
    cells = (shade * HUES + blueness) * HUES + redness
    counts = np.bincount(cells, np.sqrt(region.weights[head]), SHADES * HUES**2)
    counts = _BLUR_HUES @ counts.reshape(SHADES, HUES, HUES) @ _BLUR_HUES
    counts = _BLUR_SHADES @ counts.reshape(SHADES, -1)
    return np.sqrt(counts / counts.sum()).astype(np.float32).ravel()
