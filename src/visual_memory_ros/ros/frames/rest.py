"""Lets the later stages sleep while nothing is shown.

Taking an empty frame through three more nodes costs twice as much as looking at it. So while the
memory says that it rests, attention gives the empty answers itself. Two frames a second still go
the whole way, and the next waits for their answer: no answer overtakes another, and none comes
while a stage is missing.
"""

import time

from visual_memory_ros.msg import Recognition, Target
from visual_memory_ros.ros.conversions.stage_messages import CROP, FEATURES, FIGURE
from visual_memory_ros.ros.frames.pacing import Pace
from visual_memory_ros.ros.qos import ANSWERS
from visual_memory_ros.ros.runtime import StageNode

LONGEST_REST = 0.5
"""Seconds."""


class Rest:
    def __init__(self, node: StageNode, pace: Pace) -> None:
        self._node, self._pace = node, pace
        self._answers = node.create_publisher(Recognition, "recognition", ANSWERS)
        self._topic = self._answers.topic_name
        self._links = [node.resolve_topic_name(link.topic) for link in (CROP, FIGURE, FEATURES)]
        self._until = 0.0

    def answers(self, target: Target) -> bool:
        """Gives the frame's answer, unless the frame has to go on to the later stages."""
        now, is_empty = time.monotonic(), not (target.track_id or target.hidden_track_id)
        if is_empty and now < self._until and self._pace.resting_topic() == self._topic:
            self._answers.publish(Recognition(header=target.header))
            return True
        self._until = now + LONGEST_REST if is_empty and not self._is_overheard() else 0.0
        return False

    def _is_overheard(self) -> bool:
        """Whoever listens between the stages gets every frame."""
        return any(self._node.count_subscribers(topic) > 1 for topic in self._links)
