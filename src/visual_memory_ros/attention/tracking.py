"""Keeps one track id for as long as one object is shown."""

import math
from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Pixels
from visual_memory_ros.attention.look import Look, look_of, novelty
from visual_memory_ros.attention.region import Region

PATIENCE = 0.25
"""Seconds for which a track outlives frames in which its object isn't found."""
SWAP = 0.11
"""The novelty of colours from one frame to the next that means another object."""


@dataclass(frozen=True)
class Track:
    id: int
    stamp: int
    region: Region
    look: Look
    size: float
    """The object's extent times its distance, which stays the same as it comes and goes."""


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
            return float(
                region.distance + 0.6 * off_centre + 4 * small - 0.12 * tracked - 0.2 * region.held
            )

        return min(regions, key=cost) if len(regions) > 1 else regions[0]

    def follow(self, region: Region, overview: Pixels, stamp: int) -> Track:
        look, size = look_of(overview, region), region.extent * region.distance
        old = self._track
        if old and _continues(old, region, look, (stamp - old.stamp) / 1e9):
            # Quick to grow, so that the object is never cut, and slow to shrink.
            self._track = Track(old.id, stamp, region, look, max(size, 0.7 * old.size + 0.3 * size))
        else:
            self._track = Track(self._next_id, stamp, region, look, size)
            self._next_id += 1
        return self._track


def _continues(old: Track, region: Region, look: Look, seconds: float) -> bool:
    """The longer since the object was last seen, the further it may have turned and moved."""
    turned = novelty(old.look, look) < SWAP + 0.3 * min(seconds, 0.6)
    return turned and _shift(old.region, region) < 1 + 5 * seconds


def _shift(old: Region, new: Region) -> float:
    """In sizes of the object."""
    return math.dist(old.middle, new.middle) / max(old.extent, new.extent)
