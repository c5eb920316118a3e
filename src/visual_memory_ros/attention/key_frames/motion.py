"""Whether anything in view moves, from thumbnails that cost next to nothing."""

from collections import deque
from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Box, Pixels, size_of

CHANGE = 12
"""Grey levels by which a pixel must differ to count as changed."""
STIRRING = 0.002
"""The share of changed pixels from which something in view has moved."""
JUMP = 0.02
"""The share outside the object's window from which the whole view has jumped."""
SUDDEN = 3.0
"""Times the least change in the last `CALM_FRAMES`, by which a sudden one is greater."""
CALM_FRAMES = 3
COLUMNS, ROWS = 80, 60


class Motion:
    def __init__(self) -> None:
        self._thumbnail: Pixels | None = None
        self._marked: Pixels | None = None
        self._steps: deque[tuple[float, float]] = deque([(0.0, 0.0)], maxlen=CALM_FRAMES)
        self.is_sudden = False
        self.has_jumped = False
        """All changed at once outside the window too, as when frames are lost."""

    def watch(self, image: Pixels, window: Box | None) -> None:
        """`window` is where the attended object was."""
        twice = cv2.resize(image, (2 * COLUMNS, 2 * ROWS))
        before, now = self._thumbnail, cast("Pixels", cv2.resize(twice, (COLUMNS, ROWS)))
        self._thumbnail = now
        if before is None:
            return
        changed = cv2.absdiff(before, now) > CHANGE
        whole = outside = np.count_nonzero(changed)
        if window:
            x, y, width, height = window
            across, down = COLUMNS / size_of(image)[0], ROWS / size_of(image)[1]
            rows = slice(int(y * down), int((y + height) * down) + 1)
            outside -= np.count_nonzero(
                changed[rows, int(x * across) : int((x + width) * across) + 1]
            )
        step = whole / changed.size, outside / changed.size
        calm, calm_outside = map(min, zip(*self._steps, strict=True))
        self._steps.append(step)
        self.is_sudden = step[0] > SUDDEN * calm + STIRRING
        self.has_jumped = bool(window) and step[1] > SUDDEN * calm_outside + JUMP

    def mark(self) -> None:
        self._marked = self._thumbnail

    def since_mark(self) -> bool:
        return self._thumbnail is None or has_stirred(self._marked, self._thumbnail)


def has_stirred(before: Pixels | None, now: Pixels) -> bool:
    if before is None:
        return True
    return bool(np.count_nonzero(cv2.absdiff(before, now) > CHANGE) > STIRRING * now.size)
