"""When a replay consolidates: by the frames' stamps and in counted steps, so that runs repeat."""

from visual_memory_ros.tutor.showing import SECOND

STEPS_PER_SECOND = 300
LONGEST_WAIT = 20 * SECOND
"""Unlearnt views slow every answer down, so they do not wait longer than this."""


class RoundPacing:
    """Rounds wait for a second's pause in the teaching, since each new view outdates the last.

    What was taught answers from the short-term memory meanwhile.
    """

    def __init__(self) -> None:
        self._stamp: int | None = None
        self._paused = self._waited = 0

    def steps_due(self, stamp: int, is_teaching: bool) -> int:
        """At this frame, which may be one that a lesson gathers."""
        elapsed = 0 if self._stamp is None else abs(stamp - self._stamp)
        self._stamp = stamp
        self._paused = 0 if is_teaching else self._paused + elapsed
        self._waited = min(self._waited + elapsed, LONGEST_WAIT)
        if self._waited < (SECOND if self._paused >= SECOND else LONGEST_WAIT):
            return 0
        steps, self._waited = STEPS_PER_SECOND * self._waited // SECOND, 0
        return steps
