"""The overview's depth, with how far it can be trusted."""

from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.attention.rectification import Pinhole


@dataclass(frozen=True)
class DepthMap:
    metres: Floats
    """NaN where unknown."""
    pinhole: Pinhole
    grain: float = 0.0
    """The change of inverse depth, in 1/m, that one pixel of disparity makes; 0 if measured."""

    def steps(self) -> Floats:
        """Metres by which a pixel's neighbour may differ and still be the same thing."""
        return self.metres * np.maximum(
            np.float32(0.05), np.float32(1.2 * self.grain) * self.metres
        )
