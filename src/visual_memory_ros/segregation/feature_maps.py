"""The colour and position of each pixel of a small copy of the image, from which GLVQ learns;
and the way from a mask of that copy back to full size.
"""

from functools import lru_cache
from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.compiled import compiled
from visual_memory_ros.morphology import shrink
from visual_memory_ros.segregation.smoothing import edge_costs, smooth

POSITION_RANGE = 0.03
"""Small beside the colours' range of 1: a wider one lets GLVQ learn the hypothesis's errors."""
SHADES = ((np.arange(256) / 255) ** 0.7).astype(np.float32)
SATURATE = (2 * np.eye(3) - 1 / 3).astype(np.float32)
"""Doubles a colour's distance from grey, which shading changes less than its brightness."""
REACH = 3
"""Pixels around the outline from which the colours of its two sides are taken."""


class FeatureMaps:
    """An image scaled so that its longer side is `side`."""

    def __init__(self, image: Pixels, side: int) -> None:
        self._image = image
        scale = side / max(image.shape[:2])
        self._size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
        self._method = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
        self.pixels = cast("Pixels", cv2.resize(image, self._size, interpolation=self._method))
        self.planes = _with_positions(self._size, side).copy()
        """The feature maps: three of colour, then x and y."""
        self.planes[:3] = cv2.transform(cv2.LUT(self.pixels, SHADES), SATURATE).transpose(2, 0, 1)
        self._costs = edge_costs(self.planes)

    def reduce(self, levels: Pixels) -> Floats:
        """Levels of 0 to 255 at the image's size, as shares at that of the maps."""
        small = cv2.resize(levels, self._size, interpolation=self._method)
        return cast("Floats", small * np.float32(1 / 255))

    def region(self, evidence: Floats, stiffness: float) -> Mask:
        """Where `evidence` is positive, as far as an outline that follows edges allows."""
        region = np.zeros(evidence.shape, np.bool_)
        x, y, width, height = cv2.boundingRect((evidence > 0).view(np.uint8))
        if width:
            rows, columns = (
                slice(max(y - 6, 0), y + height + 6),
                slice(max(x - 6, 0), x + width + 6),
            )
            costs = self._costs[:, rows, columns].copy()
            region[rows, columns] = (
                smooth(evidence[rows, columns].copy(), costs, float(stiffness)) > 0.5
            )
        return region

    def enlarge(self, mask: Mask) -> Mask:
        """At the image's size, each pixel of the outline going to the side that it looks like."""
        height, width = self._image.shape[:2]
        blurred = cv2.GaussianBlur(mask.view(np.uint8) * np.uint8(255), (3, 3), 0.7)
        levels = cast("Pixels", cv2.resize(blurred, (width, height)))
        sides = shrink(mask, 1).view(np.uint8) + 2 * shrink(~mask, 1).view(np.uint8)
        _snap(levels, np.ascontiguousarray(self._image), self.pixels, sides)
        return levels > 127


@lru_cache(maxsize=4)
def _with_positions(size: tuple[int, int], side: int) -> Floats:
    planes = np.zeros((5, size[1], size[0]), np.float32)
    planes[3:] = np.indices(size[::-1])[::-1] * (POSITION_RANGE / side)
    return planes


@compiled
def _snap(levels: Pixels, image: Pixels, small: Pixels, sides: Pixels) -> None:
    """`sides` is 1 well inside, 2 well outside and 0 on the outline, where `levels` is changed."""
    height, width = sides.shape
    tall, wide = levels.shape
    sums = np.zeros((3, 4), np.float32)
    for y in range(height):
        for x in range(width):
            if sides[y, x]:
                continue
            sums[:] = 0
            for v in range(max(y - REACH, 0), min(y + REACH + 1, height)):
                for u in range(max(x - REACH, 0), min(x + REACH + 1, width)):
                    side = sides[v, u]
                    sums[side, 3] += 1
                    for channel in range(3):
                        sums[side, channel] += small[v, u, channel]
            if sums[1, 3] == 0 or sums[2, 3] == 0:
                continue
            for v in range(
                (2 * y * tall + height) // (2 * height),
                (2 * (y + 1) * tall + height) // (2 * height),
            ):
                for u in range(
                    (2 * x * wide + width) // (2 * width),
                    (2 * (x + 1) * wide + width) // (2 * width),
                ):
                    along, contrast = 0.0, 150.0
                    for channel in range(3):
                        inside = sums[1, channel] / sums[1, 3]
                        outside = sums[2, channel] / sums[2, 3]
                        along += (image[v, u, channel] - (inside + outside) / 2) * (
                            inside - outside
                        )
                        contrast += (inside - outside) ** 2
                    vote = min(max(along / contrast, -0.6), 0.6)
                    levels[v, u] = 255 * (vote + 0.5 * (levels[v, u] / 255 - 0.5) > -0.04)
