"""Turns a box or a point that someone gives into the mask of the thing there."""

from collections.abc import Sequence

import cv2
import numpy as np

from visual_memory_ros.arrays import Box, Mask, Pixels, Size, size_of
from visual_memory_ros.attention.patch import centre_of, square_at
from visual_memory_ros.features.view import MIN_IMAGE_SIDE, ImageError, check_image
from visual_memory_ros.search.outlines import LOOKS, Outline, outlines_in

CLOSE_UP_PIXELS = 160 * 160
FILL = 0.55
"""Of a close-up's side, the share that the box takes."""
OUTLINES = 30
LEAST_COVER = 0.5
"""Of the box, the share that a mask's own box must cover; else all of the box is the thing."""


def clipped(box: Sequence[float], size: Size) -> Box:
    if len(box) != 4 or not np.isfinite(box).all():
        raise ImageError(f"{box!r:.60} is no region; give x, y, width and height")
    x, y, width, height = map(round, box)
    left, top = max(x, 0), max(y, 0)
    width, height = min(x + width, size[0]) - left, min(y + height, size[1]) - top
    if min(width, height) < MIN_IMAGE_SIDE:
        raise ImageError(
            f"the region {tuple(box)} has less than {MIN_IMAGE_SIDE} pixels a side in the "
            f"{size[0]}x{size[1]} image; give x, y, width and height in its pixels"
        )
    return left, top, width, height


def mask_in(bgr: Pixels, box: Box) -> Mask:
    """At the size of the box, which lies in the image: the thing that fills it best."""
    window = square_at(centre_of(box), max(box[2:]) / FILL, size_of(bgr))
    outlines = outlines_in(bgr, window, CLOSE_UP_PIXELS, OUTLINES)
    rough: Size = 48, 48
    inside = []
    for outline in outlines:
        mask = outline.probability.mask_within(box, rough)
        share = min(mask.mean() * box[2] * box[3] / outline.probability.area(), 1)
        if share > 0.75:
            inside.append((outline, mask, outline.quality**0.5 * share**2))
    chosen: list[Outline] = []
    cover = np.zeros(rough, np.bool_)
    for outline, mask, _ in sorted(inside, key=lambda one: -one[2] * _extent(one[1])):
        if _extent(cover) < 0.8 and _extent(cover | mask) > _extent(cover) + 0.1:
            chosen.append(outline)
            cover |= mask
    if _extent(cover) < LEAST_COVER:
        return np.ones(box[:1:-1], np.bool_)
    return np.asarray(sum(one.probability.within(box, box[2:]) for one in chosen) > 0.5)


def _extent(mask: Mask) -> float:
    _, _, width, height = cv2.boundingRect(mask.view(np.uint8))
    return width * height / mask.size


def box_at(bgr: Pixels, x: int, y: int) -> Box | None:
    """That of the thing at a point, if there is one."""
    check_image(bgr)
    whole: Box = (0, 0, *size_of(bgr))
    there = [
        outline
        for pixels in LOOKS
        for outline in outlines_in(bgr, whole, pixels, 2 * OUTLINES)
        if outline.probability.mask_within((x, y, 1, 1), (1, 1)).all()
    ]
    best = max(there, key=lambda one: one.quality * one.probability.area() ** 0.1, default=None)
    return best.box if best else None
