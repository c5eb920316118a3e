"""Keeps one track id for as long as one object is shown."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.attention.region import Region

PATIENCE = 0.25
"""Seconds for which a track outlives frames in which its object isn't found."""
BINS = 5


@dataclass
class Track:
    id: int
    stamp: int
    region: Region
    colours: Floats
    size: float
    """The object's extent times its distance, which stays the same as it comes and goes."""


class Tracker:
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
        """Prefers what is near, central, held, and tracked already."""

        def cost(region: Region) -> float:
            height, width = region.figure.shape
            off_centre = math.dist(region.centre, (width / 2, height / 2)) / width
            tracked = self._track is not None and _shift(self._track.region, region) < 0.5
            small = 12 / math.sqrt(np.count_nonzero(region.weights))
            return region.distance + 0.6 * off_centre + 0.3 * small - 0.15 * (tracked + region.held)

        return min(regions, key=cost)

    def follow(self, region: Region, overview: Pixels, stamp: int) -> Track:
        colours = _colours(overview, region)
        size = region.extent * region.distance
        track = self._track
        if track and np.sum(np.sqrt(colours * track.colours)) > 0.6:
            # Quick to grow, so that the object is never cut, and slow to shrink.
            size = max(size, 0.7 * track.size + 0.3 * size)
            self._track = Track(track.id, stamp, region, colours, size)
        else:
            self._track = Track(self._next_id, stamp, region, colours, size)
            self._next_id += 1
        return self._track


def _shift(old: Region, new: Region) -> float:
    return math.dist(old.centre, new.centre) / max(old.extent, new.extent)


def _colours(overview: Pixels, region: Region) -> Floats:
    counts = cv2.calcHist(
        [overview], [0, 1, 2], (region.weights > 0).view(np.uint8), [BINS] * 3, [0, 256] * 3
    )
    return (counts / counts.sum()).astype(np.float32).ravel()
