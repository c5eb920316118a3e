"""Follows a thing that no hand holds and that someone has pointed out, by template matching.

The template is never renewed, so it cannot drift onto the ground: a thing that is taken away or
turned is lost, and its lesson ends.
"""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from visual_memory_ros.arrays import Box, Mask, Pixels, size_of
from visual_memory_ros.attention.patch import Patch
from visual_memory_ros.attention.rectification import resample

TEMPLATE_SIDE = 28
FINEST = 320
"""Pixels across the whole image, at most, when it is searched for a small thing."""
RIM = 0.12
"""Of the ground around the box, as a share of it: the outline is all that a plain thing shows."""
ZOOMS = 1.0, 0.93, 1.075
LIKE = 0.7
"""The correlation from which the thing is still there."""
UNDISTURBED = 3.0
"""Seconds for which it goes before a held thing."""
HIDDEN = 1.0
"""Seconds for which it is looked for once it is lost."""
LONGEST = 30.0
"""Seconds after which it is let go."""


class ChosenThing:
    def __init__(self, image: Pixels, box: Box, mask: Mask) -> None:
        """From the rectified image, and a mask of the box's size."""
        x, y, width, height = box
        rim = round(RIM * max(width, height))
        left, top = max(x - rim, 0), max(y - rim, 0)
        around = image[top : y + height + rim, left : x + width + rim]
        values = np.zeros(around.shape[:2], np.float32)
        values[y - top : y - top + height, x - left : x - left + width] = mask
        self._outline = Patch(values, (left, top, *size_of(around)))
        scale = min(TEMPLATE_SIDE / max(values.shape), FINEST / image.shape[1])
        self._template = _reduced(around, np.ceil(np.multiply(size_of(around), scale)))
        self._image_size = np.array(size_of(image))
        self._since: float | None = None
        self._missed_since = math.inf
        self.track_id = 0
        """Set by the stage, once the thing has been found in a frame."""
        self.is_over = False

    def watch(self, seconds: float, something_is_held: bool) -> None:
        if self._since is None:
            self._since = seconds
        patience = UNDISTURBED if something_is_held else LONGEST
        self.is_over = seconds - self._since > patience or seconds - self._missed_since > HIDDEN

    def follow(self, small: Pixels, seconds: float) -> Patch | None:
        """Its outline in a reduced copy of the next image. At first it may be anywhere."""
        likeness, box = max(self._match(small, zoom) for zoom in ZOOMS)
        if likeness < LIKE:
            self._missed_since = min(self._missed_since, seconds)
            return None
        self._outline, self._missed_since = Patch(self._outline.values, box), math.inf
        return self._outline

    def _match(self, small: Pixels, zoom: float) -> tuple[float, Box]:
        corner, sides = np.reshape(self._outline.box, (2, 2))
        sides, own = sides * zoom, np.array(size_of(self._template))
        size = self._image_size
        steps = sides / own
        if (np.rint(size / steps) < own).any():
            return 0.0, self._outline.box
        scores = cv2.matchTemplate(
            _reduced(small, size / steps), self._template, cv2.TM_CCOEFF_NORMED
        )
        places = np.moveaxis(np.indices(scores.shape)[::-1], 0, -1) * steps
        # Of several of a kind, the one that is nearest to where it was; and its size, if in doubt.
        distances = np.linalg.norm(places - corner, axis=2) / sides.max()
        costs = 0.1 * np.minimum(distances, np.inf if self.track_id else 1) + 0.03 * (zoom != 1)
        best = np.unravel_index(np.argmax(scores - costs), scores.shape)
        x, y = corner if distances[best] * own.max() < 0.75 else places[best]
        return float((scores - costs)[best]), (round(x), round(y), round(sides[0]), round(sides[1]))


def _reduced(image: Pixels, size: Iterable[float]) -> Pixels:
    """Blurred, so that a shift by half a pixel changes little."""
    width, height = (max(1, round(side)) for side in size)
    return np.asarray(cv2.GaussianBlur(resample(image, (width, height)), (0, 0), 0.8), np.uint8)
