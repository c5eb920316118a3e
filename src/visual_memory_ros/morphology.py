"""Operations on boolean masks that attention and segregation share."""

from functools import cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Ids, Mask


def grow(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), _disc(radius)).view(np.bool_)


def shrink(mask: Mask, radius: int) -> Mask:
    return cv2.erode(mask.view(np.uint8), _disc(radius)).view(np.bool_)


def inner_radii(mask: Mask) -> Floats:
    """Each pixel's distance from the outside of `mask`; the image's border is not an outside."""
    radii = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)
    return cast("Floats", np.minimum(radii, max(mask.shape)))


def fill_holes(mask: Mask) -> Mask:
    outside = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=[0])
    cv2.floodFill(outside, None, (0, 0), [2])
    return cast("Mask", outside[1:-1, 1:-1] != 2)


def label_parts(mask: Mask, connectivity: int = 8) -> tuple[int, NDArray[np.int32]]:
    """The number of labels, and each pixel's; 0 is the outside."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
    return count, cast("NDArray[np.int32]", labels)


def connected_to(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of `mask` that hold a seed."""
    count, labels = label_parts(mask, 4)
    kept = np.zeros(count, np.bool_)
    kept[labels[seeds & mask]] = True
    return kept.take(labels)


def main_parts(mask: Mask, share: float) -> Mask:
    """The connected parts with at least `share` of the largest one's area."""
    count, labels = label_parts(mask)
    if count <= 2:
        return mask
    areas = np.bincount(labels[mask], minlength=count)
    return cast("Mask", (areas >= share * areas.max()).take(labels))


@cache
def _disc(radius: int) -> "cv2.typing.MatLike":
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def overlap(one: Mask, other: Mask) -> float:
    """Intersection over union."""
    return int(np.count_nonzero(one & other)) / max(1, int(np.count_nonzero(one | other)))


def coordinates(mask: Mask) -> tuple[Ids, Ids]:
    """Rows and columns of the pixels that are set; several times as fast as `np.nonzero`."""
    members = np.flatnonzero(mask)
    rows = members // mask.shape[1]
    return rows, members - rows * mask.shape[1]
