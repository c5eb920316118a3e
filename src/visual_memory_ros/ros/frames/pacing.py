"""Has attention begin a frame only when the one before has been answered.

Else a camera that is too fast has frames queue between the stages, and has the first stages work
on frames that a later one drops.
"""

import time
from collections import deque

from std_msgs.msg import Header

from visual_memory_ros.ros.conversions.images import nanoseconds
from visual_memory_ros.ros.frames.inbox import Inbox
from visual_memory_ros.ros.qos import NEWEST
from visual_memory_ros.ros.runtime import StageNode

ANSWERED = "_answered"
"""Here the memory gives each frame's stamp. While it needs no frames with nothing in view, the
`frame_id` is the full name of its topic `recognition`."""
PATIENCE = 0.5
"""Seconds. After that a later stage is taken to be away, until it is heard again."""
_REMEMBERED = 100


class Pace:
    def __init__(self, node: StageNode) -> None:
        self._stopping = node.stopping
        self._inbox = Inbox(node)
        self._inbox.create_subscription(Header, ANSWERED, self._note, NEWEST)
        self._unanswered: deque[int] = deque(maxlen=_REMEMBERED)
        self._is_heard, self._resting_topic = False, ""

    def resting_topic(self) -> str:
        """Empty unless the memory has answered every frame, and rests."""
        if self._unanswered:
            self._inbox.read()
        return "" if self._unanswered else self._resting_topic

    def await_answer_to(self, stamp: int) -> None:
        """Call it when a frame has been sent on."""
        self._unanswered.append(stamp)
        self._inbox.read()
        deadline = time.monotonic() + PATIENCE
        while self._is_heard and self._unanswered and not self._stopping.is_set():
            self._inbox.wait(deadline - time.monotonic())
            self._is_heard = time.monotonic() < deadline
            self._inbox.read()

    def _note(self, answered: Header, _: object) -> None:
        stamp, self._is_heard = nanoseconds(answered.stamp), True
        self._resting_topic = answered.frame_id
        while stamp in self._unanswered:
            self._unanswered.popleft()
