"""The features stage: from each frame's masked crop to its vector.

A view is cut to its mask, so an object that only moves, or comes nearer, gives the same view. While
a track's view stays as it is, so does its vector.
"""

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.features.extractor import Extractor
from visual_memory_ros.features.view import View, make_view, on_backdrop, resized

THUMBNAIL = (8, 8)
CHANGE = 23.0
"""The root mean square, in grey levels of the thumbnails, by which a new view differs."""
SLIGHT = 33.0
"""A change below this can wait for a frame."""
FIRST = 3
"""A track's first frames always get their own vector, so that no single view decides."""
LONGEST = 12
"""Frames over which `CHANGE` sinks to nothing, so that no detail goes unseen for longer."""


class TrackFeatures:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self._track_id = self._frames = self._age = 0
        self._has_waited = False
        self._thumbnail: Pixels
        self._vector: Floats

    def process(
        self, track_id: int, crop: Pixels, mask: Mask | None, is_late: bool = False
    ) -> Floats:
        """A frame that `is_late` leaves a slight change to the next, which evens out the delays."""
        view = make_view(crop, mask)
        thumbnail = _thumbnail(view)
        if track_id != self._track_id:
            self._track_id, self._frames = track_id, 0
        self._age += 1
        if self._frames >= FIRST:
            change = cv2.norm(thumbnail, self._thumbnail) / np.sqrt(thumbnail.size)
            if change < CHANGE * (1 - self._age / LONGEST):
                return self._vector
            if is_late and change < SLIGHT and not self._has_waited:
                self._has_waited = True
                return self._vector
        self._vector, self._thumbnail = self.extractor.features(view), thumbnail
        self._frames, self._age, self._has_waited = self._frames + 1, 0, False
        return self._vector


def _thumbnail(view: View) -> Pixels:
    """Through a square, so that a long view is averaged along its length too."""
    return resized(resized(on_backdrop(view)[0], (64, 64)), THUMBNAIL)
