"""What a caller's own detector found in an image, as views."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from visual_memory_ros.arrays import Mask, Pixels
from visual_memory_ros.camera.decoding import decode_grey, decode_image
from visual_memory_ros.features.view import ImageError, View, make_view
from visual_memory_ros.ros.conversions.images import box_of
from visual_memory_ros.search.regions import clipped, mask_in

MAX_REGIONS = 100


class Region(NamedTuple):
    box: tuple[int, int, int, int]
    mask: Mask
    """Of the box's size."""
    view: View


def view_of(request: Any) -> View:
    """Of the whole of a request's `image`, under its `mask` if it has one."""
    return make_view(*_image_and_mask(request))


def regions_of(request: Any) -> list[Region]:
    """Of a request with `image`, `mask`, `roi` and `rois`; none if it gives no box."""
    boxes = [box_of(roi) for roi in request.rois]
    if request.roi.width or request.roi.height:
        if boxes:
            raise ImageError("both roi and rois are given; give one of them")
        boxes = [box_of(request.roi)]
    if not boxes:
        return []
    if len(boxes) > MAX_REGIONS:
        raise ImageError(f"there are {len(boxes)} regions; give at most {MAX_REGIONS} in a call")
    bgr, mask = _image_and_mask(request)
    return [region_in(bgr, box, mask) for box in boxes]


def views_of(request: Any, regions: Sequence[Region]) -> list[View]:
    """Those of its regions, or else the whole image's."""
    return [region.view for region in regions] or [view_of(request)]


def _image_and_mask(request: Any) -> tuple[Pixels, Mask | None]:
    bgr, mask = decode_image(request.image)[0], request.mask
    return bgr, decode_grey(mask) != 0 if mask.width or mask.height or mask.data else None


def region_in(bgr: Pixels, box: Sequence[float], mask: Mask | None = None) -> Region:
    """`mask` has the size of the image or of the box. With none, the thing is cut out."""
    x, y, width, height = inside = clipped(box, (bgr.shape[1], bgr.shape[0]))
    window = np.s_[y : y + height, x : x + width]
    if mask is None:
        mask = mask_in(bgr, inside)
    elif mask.shape == bgr.shape[:2]:
        mask = mask[window]
    elif mask.shape == (box[3], box[2]):
        mask = mask[:height, :width]
    return Region(inside, mask, make_view(bgr[window], mask))
