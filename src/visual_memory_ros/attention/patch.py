"""A map of values over a box of the rectified image, at any resolution."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Box, Floats, Mask, Size, size_of
from visual_memory_ros.morphology import overlap


@dataclass(frozen=True)
class Patch:
    values: Floats
    box: Box

    def within(self, box: Box, size: Size, interpolation: int = cv2.INTER_LINEAR) -> Floats:
        """The values over another box, at `size`; zero where this patch doesn't reach."""
        matrix = between(box, size, self.box, size_of(self.values))[:2]
        flags = interpolation | cv2.WARP_INVERSE_MAP
        x, y, width, height = box[0] - self.box[0], box[1] - self.box[1], box[2], box[3]
        inside = min(x, y) >= 0 and x + width <= self.box[2] and y + height <= self.box[3]
        border = cv2.BORDER_REPLICATE if inside else cv2.BORDER_CONSTANT
        return cast("Floats", cv2.warpAffine(self.values, matrix, size, None, flags, border))

    def bounds(self) -> Box:
        """Of the values above one half, in the image."""
        x, y, width, height = cv2.boundingRect((self.values > 0.5).view(np.uint8))
        across, down = self.box[2] / self.values.shape[1], self.box[3] / self.values.shape[0]
        left, top = round(self.box[0] + x * across), round(self.box[1] + y * down)
        return left, top, max(1, round(width * across)), max(1, round(height * down))

    def area(self) -> float:
        """The sum of the values, in the image's pixels."""
        return float(self.values.mean()) * self.box[2] * self.box[3]

    def centroid(self) -> tuple[float, float]:
        """Column and row in the image."""
        moments = cv2.moments(self.values)
        (x, y, width, height), (columns, rows) = self.box, size_of(self.values)
        column, row = (moments[name] / moments["m00"] + 0.5 for name in ("m10", "m01"))
        return x + column * width / columns - 0.5, y + row * height / rows - 0.5

    def mask_within(self, box: Box, size: Size) -> Mask:
        return self.within(box, size) > 0.5

    def overlap(self, other: "Patch") -> float:
        """Intersection over union of the values above one half."""
        box, size = enclosing(self.bounds(), other.bounds()), (32, 32)
        return overlap(self.mask_within(box, size), other.mask_within(box, size))


def between(box: Box, size: Size, other_box: Box, other_size: Size) -> Floats:
    """(3, 3): from the pixels of a picture of `box` at `size` to those of the other picture."""
    per_x, per_y = other_size[0] / other_box[2], other_size[1] / other_box[3]
    across, down = box[2] / size[0] * per_x, box[3] / size[1] * per_y
    x = (box[0] - other_box[0]) * per_x + across / 2 - 0.5
    y = (box[1] - other_box[1]) * per_y + down / 2 - 0.5
    return np.array([[across, 0, x], [0, down, y], [0, 0, 1]], np.float32)


def enclosing(one: Box, other: Box) -> Box:
    left, top = min(one[0], other[0]), min(one[1], other[1])
    right = max(one[0] + one[2], other[0] + other[2])
    bottom = max(one[1] + one[3], other[1] + other[3])
    return left, top, right - left, bottom - top


def centre_of(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def square_at(centre: tuple[float, float], side: float, image_size: Size) -> Box:
    """Moved, or cut, to lie inside the image."""
    width, height = (min(max(8, round(side)), limit) for limit in image_size)
    x = min(max(round(centre[0] - width / 2), 0), image_size[0] - width)
    y = min(max(round(centre[1] - height / 2), 0), image_size[1] - height)
    return x, y, width, height
