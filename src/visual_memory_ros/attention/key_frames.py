"""Chooses the key frames, in which depth and the network are computed.

Between them an attended object is carried by optical flow, and with none nothing is done. The
choice follows from the images and their stamps alone, so that a replay repeats it.
"""

import math
from collections import deque
from typing import cast

import cv2

from visual_memory_ros.arrays import Pixels
from visual_memory_ros.attention.held.history import STIRRING, changed_share
from visual_memory_ros.attention.rectification import resample

BREAK = 0.3
"""The surprise from which a frame may show another object."""
JUMP, SLIGHT = 2.5, 0.05
"""So may one with so many times the surprise that is usual for the object, and so much more."""
DRIFT = 0.55
"""The sum of surprises from which a carried hypothesis is drawn anew."""
AGREED, DISAGREED = 0.85, 0.6
"""Overlaps of a key frame's hypothesis with the carried one, which leave all or no `DRIFT`."""
OLDEST = 0.6
"""Seconds that use up all of `DRIFT` by themselves."""
PERIOD = 0.19
"""Seconds between key frames while nothing is attended and the view keeps changing."""
STILL_PERIOD = 3.0
"""The same while it does not change."""
SUDDEN = 3.0
"""Times the least change in the last `CALM_FRAMES`, from which one is looked at without delay."""
CALM_FRAMES = 3
THUMBNAIL = (80, 60)


class KeyFrames:
    def __init__(self) -> None:
        self._seconds, self._key_at = 0.0, -math.inf
        self._thumbnail: Pixels | None = None
        self._at_key: Pixels | None = None
        self._steps: deque[float] = deque([0.0], maxlen=CALM_FRAMES)
        self._is_sudden = True
        self._surprises = self._usual = 0.0
        self.is_break = False
        """Whether the latest surprise is too great for the flow to vouch for the object."""

    @property
    def age(self) -> float:
        """Seconds since the last key frame."""
        return self._seconds - self._key_at

    def watch(self, image: Pixels, seconds: float) -> None:
        """Call it first, with every frame."""
        thumbnail = resample(cast("Pixels", cv2.resize(image, (160, 120))), THUMBNAIL)
        step = 0.0 if self._thumbnail is None else changed_share(thumbnail, self._thumbnail)
        self._is_sudden = step > SUDDEN * min(self._steps) + STIRRING
        self._steps.append(step)
        self._seconds, self._thumbnail = seconds, thumbnail

    def is_due_after(self, surprise: float) -> bool:
        """While an object is carried."""
        self.is_break = surprise > min(BREAK, JUMP * self._usual + SLIGHT)
        self._usual += (min(surprise, BREAK) - self._usual) / 2
        self._surprises += surprise
        return self.is_break or self._surprises / DRIFT + self.age / OLDEST > 1

    def is_due(self, eager: bool) -> bool:
        """While none is. If `eager`, any change is looked at."""
        if self._thumbnail is None or self._at_key is None or self.age >= STILL_PERIOD:
            return True
        soon = eager or self._is_sudden or self.age >= PERIOD
        return soon and changed_share(self._thumbnail, self._at_key) > STIRRING

    def take(self, agreement: float) -> None:
        """The present frame has been a key frame, whose object overlaps the carried one so far."""
        self._key_at, self._at_key = self._seconds, self._thumbnail
        # Each close-up is told the last mask, so one that has changed much is not yet the best.
        self._surprises = DRIFT * max((AGREED - agreement) / (AGREED - DISAGREED), 0)
