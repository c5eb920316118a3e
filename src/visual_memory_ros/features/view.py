"""The foreground of an image, cropped and of bounded size: what is extracted from and stored."""

from dataclasses import dataclass

import cv2
import numpy as np

from visual_memory_ros.arrays import Mask, Pixels
from visual_memory_ros.errors import VisualMemoryError

VIEW_SIDE = 192
"""A view's longer side is at most this many pixels."""
MIN_IMAGE_SIDE = 8
MAX_IMAGE_SIDE = 16_384
BACKDROP = (104, 116, 124)
"""ImageNet's mean colour in BGR, which becomes 0 in a network's normalised input."""


class ImageError(VisualMemoryError):
    """An image or mask that no view can be made of."""


@dataclass(frozen=True)
class View:
    image: Pixels
    """Zero outside the mask."""
    mask: Mask | None
    """Touches all four borders; None where the whole image is foreground."""


def make_view(bgr: Pixels, mask: Mask | None = None) -> View:
    """Crops to the mask and shrinks to `VIEW_SIDE`. The view of a view is that view."""
    check_image(bgr)
    if mask is not None:
        mask = _checked_mask(mask, bgr)
        bgr, mask = _cropped(bgr, mask)
    if max(bgr.shape[:2]) > VIEW_SIDE:
        bgr, mask = _shrunk(bgr, mask)
    if mask is not None:
        bgr, mask = _cropped(bgr, mask)
    return _as_view(bgr, mask)


def on_backdrop(view: View) -> tuple[Pixels, Pixels]:
    """The image, and how far each pixel is foreground, from 0 to 255."""
    if view.mask is None:
        return view.image, np.full(view.image.shape[:2], 255, np.uint8)
    cover = view.mask.view(np.uint8) * np.uint8(255)
    image = view.image.copy()
    cv2.add(image, (*BACKDROP, 0), image, mask=~cover)
    return image, cover


def check_image(bgr: Pixels) -> None:
    if not isinstance(bgr, np.ndarray):
        raise ImageError(
            f"the image is a {type(bgr).__name__}; pass an array such as cv2.imread returns"
        )
    if bgr.dtype != np.uint8 or bgr.ndim != 3 or bgr.shape[2] != 3:
        raise ImageError(
            f"the image is {bgr.dtype} of shape {bgr.shape}; "
            "pass uint8 of shape (height, width, 3) in BGR order"
        )
    height, width = bgr.shape[:2]
    if min(height, width) < MIN_IMAGE_SIDE or max(height, width) > MAX_IMAGE_SIDE:
        raise ImageError(
            f"the image is {width}x{height}; "
            f"pass one with sides of {MIN_IMAGE_SIDE} to {MAX_IMAGE_SIDE} pixels"
        )


def _checked_mask(mask: Mask, bgr: Pixels) -> Mask:
    if not isinstance(mask, np.ndarray) or mask.dtype.kind not in "biu":
        raise ImageError("the mask is no array of booleans or integers; pass one, or None")
    if mask.shape != bgr.shape[:2]:
        raise ImageError(
            f"the mask has shape {mask.shape}; pass one of the image's shape {bgr.shape[:2]}"
        )
    if not mask.any():
        raise ImageError("the mask is empty; mark the object in it, or pass None")
    return np.ascontiguousarray(mask, dtype=np.bool_)


def _cropped(bgr: Pixels, mask: Mask) -> tuple[Pixels, Mask]:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = np.s_[y : y + height, x : x + width]
    return bgr[box], mask[box]


def _shrunk(bgr: Pixels, mask: Mask | None) -> tuple[Pixels, Mask | None]:
    height, width = bgr.shape[:2]
    scale = VIEW_SIDE / max(height, width)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    if mask is None:
        return resized(bgr, size), None
    # Dividing by the cover keeps the background's colour out of the pixels at the outline.
    cover = resized(mask.view(np.uint8) * np.uint8(255), size)
    darkened = resized(_masked(bgr, mask), size)
    restored = darkened * (255 / np.maximum(cover, 1))[..., None]
    return np.minimum(restored + 0.5, 255).astype(np.uint8), cover >= (int(cover.max()) + 1) // 2


def _as_view(bgr: Pixels, mask: Mask | None) -> View:
    """Stretches a sliver to the least size, so that `make_view` would accept it again."""
    height, width = bgr.shape[:2]
    if min(height, width) < MIN_IMAGE_SIDE:
        times = (-(-MIN_IMAGE_SIDE // height), -(-MIN_IMAGE_SIDE // width))
        bgr = bgr.repeat(times[0], 0).repeat(times[1], 1)
        mask = None if mask is None else mask.repeat(times[0], 0).repeat(times[1], 1)
    if mask is None or mask.all():
        return View(bgr.copy(), None)
    return View(_masked(bgr, mask), mask.copy())


def _masked(bgr: Pixels, mask: Mask) -> Pixels:
    return np.asarray(cv2.copyTo(bgr, mask.view(np.uint8), np.zeros_like(bgr, order="C")), np.uint8)


def resized(image: Pixels, size: tuple[int, int]) -> Pixels:
    """To (width, height), without aliasing: by halves, which is far quicker than by area."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        half = (image.shape[1] // 2, image.shape[0] // 2)
        even = image[: 2 * half[1], : 2 * half[0]]
        image = np.asarray(cv2.resize(even, half, interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_LINEAR), np.uint8)
