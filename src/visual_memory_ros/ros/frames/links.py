"""The topics between the stages. Within a process, a frame goes on as it is, on the same thread."""

from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from visual_memory_ros.camera.decoding import stamp_of
from visual_memory_ros.ros.conversions.stage_messages import Link, StageResult
from visual_memory_ros.ros.frames.worker import FrameWorker
from visual_memory_ros.ros.qos import FRAMES
from visual_memory_ros.ros.runtime import StageNode

Result = TypeVar("Result", bound=StageResult)

_inlets: dict[str, "Inlet[Any]"] = {}
"""Those of this process, by their topics' full names."""


class Inlet(Generic[Result]):
    """Gives `process` the results of the stage before, from this process or from the topic."""

    def __init__(
        self, node: StageNode, link: Link[Result], process: Callable[[Result], None]
    ) -> None:
        self._link, self._process = link, process
        self.echoes: deque[int] = deque(maxlen=2 * FRAMES.depth)
        """The stamps of frames that were handed over, and also published for someone else."""
        self.worker = FrameWorker(node, self._handle)
        inbox = self.worker.inbox
        subscription = inbox.create_subscription(link.kind, link.topic, self._receive, FRAMES)
        _inlets[subscription.topic_name] = self

    def _receive(self, message: Any, _: object) -> None:
        if not self.echoes or stamp_of(self._link.target_in(message)) not in self.echoes:
            self.worker.offer(message)

    def _handle(self, given: Any) -> None:
        self._process(self._link.read(given) if isinstance(given, self._link.kind) else given)


class Outlet(Generic[Result]):
    """Makes a message only for a listener that cannot be handed the result itself."""

    def __init__(self, node: StageNode, link: Link[Result]) -> None:
        self._link, self._health = link, node.health
        self._publisher = node.create_publisher(link.kind, link.topic, FRAMES)
        self._topic = self._publisher.topic_name

    def send(self, result: Result) -> None:
        inlet, stamp = _inlets.get(self._topic), stamp_of(result.target)
        if self._publisher.get_subscription_count() > (inlet is not None):
            if inlet:
                inlet.echoes.append(stamp)
            self._publisher.publish(self._link.write(result))
        self._health.count_frame(stamp)
        if inlet:
            inlet.worker.hand_over(result)
