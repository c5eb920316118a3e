"""The overview's depth, with what is known of its faults."""

from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.attention.rectification import Pinhole

BORDER = 6
"""Pixels from the edge within which depth often fails."""


@dataclass(frozen=True)
class DepthMap:
    metres: Floats
    """NaN where unknown."""
    pinhole: Pinhole
    grain: float = 0.0
    """The inverse depth, in 1/m, of one pixel of disparity; 0 for a depth camera."""
    blind_on_the_right: bool = False
    """Near things by one side of the image are out of the other eye's view: usually the left."""

    def steps(self) -> Floats:
        """Metres by which a pixel's neighbour may differ and still be the same thing."""
        share: Floats = np.maximum(np.float32(0.07), np.float32(1.2 * self.grain) * self.metres)
        return self.metres * share

    def points(self, rows: Ids, columns: Ids) -> Floats:
        """(3, n): x, y and z of some pixels, in metres."""
        z, lens = self.metres[rows, columns], self.pinhole
        x, y = (columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy
        return np.array([x * z, y * z, z], np.float32)

    def at_border(self, rows: Ids, columns: Ids) -> Mask:
        """Which of some pixels lie where the measured field ends."""
        height, width = self.metres.shape
        across = width - 1 - columns if self.blind_on_the_right else columns
        blind = 1 / (self.grain * self.metres[rows, columns]) if self.grain else 0
        inward: Floats = np.minimum.reduce(
            [across - blind, width - 1 - across, rows, height - 1 - rows]
        )
        return inward < BORDER
