"""A client's arguments as the fields of a request, refused where ROS would garble them."""

from collections.abc import Iterable
from typing import Any

from sensor_msgs.msg import Image, RegionOfInterest

from visual_memory_ros.arrays import Box, Floats, Mask, Pixels
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.ros.conversions.images import image_message, roi_message


def checked_text(label: str) -> str:
    """ROS would cut a label at a NUL without a word, and crash on a lone surrogate."""
    if not isinstance(label, str) or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in label):
        raise RefusalError(ErrorCode.BAD_LABEL, f"{label!r:.40} is not text; give a plain string")
    return label


def checked_words(given: Iterable[str]) -> list[str]:
    return list(map(checked_text, [given] if isinstance(given, str) else given))


def label_fields(
    name: str, categories: Iterable[str], not_name: str, not_categories: Iterable[str]
) -> dict[str, Any]:
    return {
        "name": checked_text(name),
        "categories": checked_words(categories),
        "not_name": checked_text(not_name),
        "not_categories": checked_words(not_categories),
    }


def as_image(image: Pixels | Floats | Image) -> Image:
    return image if isinstance(image, Image) else image_message(image)


def clipped_roi(box: Box) -> RegionOfInterest:
    """A message has no negative offsets, so the left and the top edge are clipped here."""
    x, y, width, height = map(int, box)
    inside = max(x, 0), max(y, 0), width + min(x, 0), height + min(y, 0)
    if min(inside[2:]) < 1 or max(inside) >= 2**31:
        raise RefusalError(ErrorCode.BAD_IMAGE, f"give a region that meets the image, not {box}")
    return roi_message(inside)


def image_fields(
    image: Pixels | Image, mask: Mask | None, roi: Box | None, rois: Iterable[Box]
) -> dict[str, Any]:
    fields = {"image": as_image(image), "rois": list(map(clipped_roi, rois))}
    if roi is not None:
        fields["roi"] = clipped_roi(roi)
        if mask is not None and mask.shape == (roi[3], roi[2]):
            mask = mask[max(-int(roi[1]), 0) :, max(-int(roi[0]), 0) :]
    if mask is not None:
        fields["mask"] = image_message(mask != 0)
    return fields
