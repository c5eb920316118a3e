"""Cuts the tracked object out of the frame."""

import math
from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.attention.backdrop import sharpen
from visual_memory_ros.attention.focus import Target
from visual_memory_ros.attention.rectification import Box, Rectifier, Size
from visual_memory_ros.attention.tracking import Track

CROP = 192
MARGIN = 0.045
"""Metres around the object in its region: enough to see some ground, and the wrist."""
MIN_REGION = 0.22
"""Metres: even a small object's region shows the hand."""


def cut_target(
    track: Track, eye: Rectifier, image: Pixels, depth: Floats | None, empty: Pixels | None
) -> Target:
    """`depth` is the overview's; `empty` is the last image in which there was no object."""
    region, lens = track.region, eye.overview_pinhole
    metres = max(track.size / lens.fx + 2 * MARGIN, MIN_REGION)
    roi = _square(*lens.ray(*region.centre), metres / region.distance, eye)
    scale = CROP / max(roi[2:])
    size = max(1, round(roi[2] * scale)), max(1, round(roi[3] * scale))
    crop = eye.window(image, roi, size)
    hypothesis = _enlarge(region.figure.astype(np.float32), eye, roi, size, cv2.INTER_LINEAR) > 0.5
    if empty is not None:
        hypothesis = sharpen(hypothesis, crop, eye.window(empty, roi, size))
    if depth is None:
        z, relief = math.nan, np.full(hypothesis.shape, np.nan, np.float32)
    else:
        z = region.distance
        relief = _enlarge(depth - np.float32(z), eye, roi, size, cv2.INTER_NEAREST)
    right, down = lens.ray(*region.middle)
    return Target(
        track_id=track.id,
        roi=roi,
        position=(right * z, down * z, z),
        bearing=(math.atan(right), math.atan(down)),
        crop=crop,
        hypothesis=hypothesis,
        relief=relief,
    )


def in_image(mask: Mask, roi: Box, size: Size) -> Mask:
    """A crop's mask at its place in the rectified left image."""
    x, y, width, height = roi
    whole = np.zeros(size[::-1], np.bool_)
    whole[y : y + height, x : x + width] = cv2.resize(mask * np.uint8(255), (width, height)) > 127
    return whole


def _square(right: float, down: float, side: float, eye: Rectifier) -> Box:
    """A square of `side` around a ray, all as tangents, moved or cut to lie inside the image."""
    lens = eye.pinhole
    pixels = max(8, round(side * lens.fx))
    width, height = min(pixels, eye.size[0]), min(pixels, eye.size[1])
    x = min(max(round(lens.cx + right * lens.fx - width / 2), 0), eye.size[0] - width)
    y = min(max(round(lens.cy + down * lens.fy - height / 2), 0), eye.size[1] - height)
    return x, y, width, height


def _enlarge(values: Floats, eye: Rectifier, roi: Box, size: Size, interpolation: int) -> Floats:
    """The part of an overview-sized map that `roi` covers, at `size`."""
    to_overview = np.divide(eye.overview_size, eye.size)
    step = np.divide(roi[2:], size) * to_overview
    origin = np.multiply(roi[:2], to_overview) + step / 2 - 0.5
    enlarged = cv2.warpAffine(
        values,
        np.column_stack([np.diag(step), origin]),
        size,
        flags=interpolation | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cast("Floats", enlarged)
