"""A node's line on `/diagnostics`, and the warnings in its log."""

import math
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from statistics import median

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from visual_memory_ros.errors import VisualMemoryError

QUIET_SECONDS = 5.0
"""The least time between two warnings on one subject."""
REJECTION_SECONDS = 5.0
"""How long a bad message stays on show."""


class Health:
    """Counts frames and holds problems. Any thread may call it."""

    def __init__(self, node: Node, stopping: threading.Event) -> None:
        self.details: Callable[[], Mapping[str, object]] = dict
        """Further values to publish."""
        self._node, self._stopping = node, stopping
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._lock = threading.Lock()
        self._delays: list[float] = []
        self._since = time.monotonic()
        self._frames = self._dropped = self._rejected = 0
        self._rejected_at = 0.0
        self._problems: dict[str, str] = {}
        self._logged: dict[str, tuple[str, float]] = {}

    def count_frame(self, stamp: int) -> None:
        """A frame with this stamp, in nanoseconds, is done."""
        delay = (self._node.get_clock().now().nanoseconds - stamp) / 1e6
        with self._lock:
            self._frames += 1
            self._delays.append(delay)

    def count_drop(self, frames: int = 1) -> None:
        with self._lock:
            self._dropped += frames

    def reject(self, error: Exception) -> None:
        """A message could not be handled; the node goes on."""
        if self._stopping.is_set():  # Its publishers have gone meanwhile.
            return
        with self._lock:
            self._rejected += 1
            self._rejected_at = time.monotonic()
        foreseen = isinstance(error, VisualMemoryError)
        text = str(error) if foreseen else f"internal error: {error!r}"
        if self.report("rejected", text) and not foreseen:
            traceback.print_exception(error)

    def report(self, subject: str, problem: str | None) -> bool:
        """Sets the problem with `subject`, or clears it with None. True if it was logged."""
        now = time.monotonic()
        with self._lock:
            said, said_at = self._logged.get(subject, ("", -math.inf))
            if not problem:
                self._problems.pop(subject, None)
                self._logged[subject] = "", said_at
                return False
            self._problems[subject] = problem
            if problem == said or now - said_at < QUIET_SECONDS:
                return False
            self._logged[subject] = problem, now
        self._node.get_logger().warning(problem)
        return True

    def publish(self) -> None:
        now = time.monotonic()
        if now - self._rejected_at > REJECTION_SECONDS:
            self.report("rejected", None)
        with self._lock:
            delays, self._delays = self._delays, []
            seconds, self._since = now - self._since, now
            problems = list(self._problems.values())
            values: dict[str, object] = {
                "rate_hz": f"{len(delays) / seconds:.1f}",
                "delay_ms": f"{median(delays):.1f}" if delays else "",
                "frames": self._frames,
                "dropped": self._dropped,
                "rejected": self._rejected,
            }
        values.update(self.details())
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problems else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message="; ".join(problems) or "ok",
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
