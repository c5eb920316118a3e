"""Chooses the key frames, in which depth and the network are computed.

Between them an attended object is carried by optical flow, and with none nothing is done. The
choice follows from the images and their stamps alone, so that a replay repeats it.
"""

import math

from visual_memory_ros.attention.key_frames.carrying import Carried
from visual_memory_ros.attention.key_frames.motion import Motion

MOST_SURPRISE = 0.35
"""The surprise from which a carried hypothesis is of no use."""
JUMP, SLIGHT = 2.0, 1.0
"""A break has so many times the usual residual, and so many grey levels more."""
DRIFT = 0.7
"""The sum of surprises from which a carried hypothesis is drawn anew."""
OLDEST, MOST_FRAMES = 0.45, 9
"""Seconds, or frames, that use up all of `DRIFT` by themselves."""
AGREED, DISAGREED = 0.85, 0.6
"""Overlaps of a key frame's hypothesis with the carried one, which leave all or no `DRIFT`."""
PERIOD = 0.19
"""Seconds between key frames while nothing is attended and the view keeps changing."""
STILL_PERIOD = 10.0
"""The same while it does not change."""


class KeyFrames:
    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        self.taken_at = -math.inf
        self._drift = self._usual = 0.0
        self._frames = 0
        self.is_break = False
        """Whether the flow has suddenly explained far less, as it does at a swap."""

    def is_due_after(self, carried: Carried, seconds: float) -> bool:
        """While an object is carried."""
        self.is_break = carried.residual > JUMP * self._usual + SLIGHT
        if carried.detection:
            self._usual += (carried.residual - self._usual) / 2
        self._drift += carried.surprise / DRIFT
        self._frames += 1
        age = max((seconds - self.taken_at) / OLDEST, self._frames / MOST_FRAMES)
        is_useless = carried.detection is None or carried.surprise > MOST_SURPRISE
        return is_useless or self.is_break or self._drift + age > 1

    def is_due(self, seconds: float, eager: bool) -> bool:
        """While none is. If `eager`, any change is looked at."""
        age = seconds - self.taken_at
        soon = eager or self._motion.is_sudden or age >= PERIOD
        return age >= STILL_PERIOD or (soon and self._motion.since_mark())

    def take(self, seconds: float, agreement: float) -> None:
        """The present frame has been a key frame, whose object overlaps the carried one so far."""
        self.taken_at, self._frames = seconds, 0
        self._motion.mark()
        # Each close-up is told the last mask, so one that has changed much is not yet the best.
        self._drift = max((AGREED - agreement) / (AGREED - DISAGREED), 0)
