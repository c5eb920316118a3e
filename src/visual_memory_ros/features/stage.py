"""The features stage: from each frame's masked crop to its vector.

A view is cut to its mask, so an object that only moves, or comes nearer, gives the same view. While
a track's view stays as it is, so does its vector.
"""

from typing import NamedTuple

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.features.extractor import Extractor
from visual_memory_ros.features.view import View, make_view, on_backdrop, resized

THUMBNAIL = (8, 8)
CHANGE = 22.0
"""The root mean square, in grey levels of the thumbnails, by which a new view differs."""
SLIGHT = 1.5 * CHANGE
LONGEST = 12
"""Frames over which that bar sinks to nothing, so that no detail goes unseen for longer."""


class _Extracted(NamedTuple):
    track_id: int
    thumbnail: Pixels
    vector: Floats


class TrackFeatures:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self._last: _Extracted | None = None
        self._age = 0
        self._has_waited = False

    def process(
        self, track_id: int, crop: Pixels, mask: Mask | None, is_late: bool = False
    ) -> Floats:
        """A frame that `is_late` leaves a slight change to the next, which evens out the delays."""
        view = make_view(crop, mask)
        thumbnail, last = _thumbnail(view), self._last
        self._age += 1
        if last and last.track_id == track_id:
            change = cv2.norm(thumbnail, last.thumbnail) / np.sqrt(thumbnail.size)
            if change < CHANGE * (1 - self._age / LONGEST):
                return last.vector
            if is_late and change < SLIGHT and not self._has_waited:
                self._has_waited = True
                return last.vector
        vector = self.extractor.features(view)
        self._last, self._age = _Extracted(track_id, thumbnail, vector), 0
        self._has_waited = False
        return vector


def _thumbnail(view: View) -> Pixels:
    """Through a square, so that a long view is averaged along its length too."""
    return resized(resized(on_backdrop(view)[0], (64, 64)), THUMBNAIL)
