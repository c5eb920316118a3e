"""The dashboard node: joins the web page to the public topics and services."""

import asyncio
import os
import time
from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.client import Client
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage

from visual_memory_ros import msg, srv
from visual_memory_ros.dashboard.access import Access
from visual_memory_ros.dashboard.address import url
from visual_memory_ros.dashboard.errors import NoReplyError
from visual_memory_ros.dashboard.feeds import ANSWER, HEALTH, PICTURE, SIMULATOR, TARGET, Feeds
from visual_memory_ros.dashboard.messages import filled
from visual_memory_ros.dashboard.parameters import DashboardParameters
from visual_memory_ros.dashboard.server import Server
from visual_memory_ros.dashboard.services import SERVICES
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.qos import LATCHED, NEWEST
from visual_memory_ros.ros.runtime import Life, StageNode
from visual_memory_ros.ros.services.calls import succeeded, unanswered, unreachable, wait_until_done
from visual_memory_ros.ros.throttle import Throttle

DISCOVERY_SECONDS = 5.0
TIMEOUT, SEARCH_TIMEOUT = 10.0, 60.0
ANSWER_SECONDS = 0.08
"""A page shows one answer with each picture, and pictures come no faster than this."""
_REPORTS = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
TOPICS = {
    PICTURE: (CompressedImage, "overlay/compressed", NEWEST),
    ANSWER: (msg.Recognition, "recognition", NEWEST),
    TARGET: (msg.Target, "target", NEWEST),
    HEALTH: (DiagnosticArray, "/diagnostics", _REPORTS),
    SIMULATOR: (msg.SimulatorState, "simulator/state", LATCHED),
}
"""Subscribed to only while a page asks for them."""


class DashboardNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        parameters = self.declare(DashboardParameters)
        self._feeds = Feeds(self.get_namespace())
        server = Server(Access(parameters, os.environ), self._feeds, self._call)
        self.refuse_unknown_parameters()
        self._url = url(parameters.address, parameters.port)
        self._callers = {
            name: self.create_client(getattr(srv, kind), name)
            for name, (kind, _) in SERVICES.items()
        }
        self._listeners: dict[str, Subscription] = {}
        # Subscribed even with no page open, so that the plot has no gaps.
        self.create_subscription(msg.MemoryState, "memory_state", self._note_memory, LATCHED)
        self.every(0.5, self._follow_pages)
        self.start_thread(
            lambda: asyncio.run(server.serve(parameters.address, parameters.port, self._report))
        )

    def _report(self, problem: str | None) -> None:
        self.health.report("listening", problem)
        if problem is None:
            self.health.details = lambda: {"url": self._url}
            self.get_logger().info(f"the dashboard is at {self._url}")

    def _call(self, service: str, fields: Mapping[str, object]) -> Any:
        client = self._callers[service]
        request = filled(client.srv_type.Request(), fields)
        try:
            return _reply(client, request, SEARCH_TIMEOUT if service == "find" else TIMEOUT)
        except Exception:
            # The server's threads outlive the node, and rclpy has several errors for that.
            if self.stopping.is_set():
                raise NoReplyError("UNANSWERED", "the dashboard is stopping") from None
            raise

    def _note_memory(self, state: msg.MemoryState) -> None:
        self._feeds.put_memory(state, time.monotonic())

    def _follow_pages(self) -> None:
        wanted = self._feeds.wanted(time.monotonic())
        for feed in self._listeners.keys() - wanted:
            self.destroy_subscription(self._listeners.pop(feed))
        for feed in wanted - self._listeners.keys():
            self._listeners[feed] = self._listen(feed)

    def _listen(self, feed: str) -> Subscription:
        kind, topic, qos = TOPICS[feed]
        return self.create_subscription(
            kind,
            topic,
            lambda message: self._feeds.put(feed, message, time.monotonic()),
            qos,
            callback_group=Throttle(ANSWER_SECONDS) if feed in (ANSWER, TARGET) else None,
        )


def _reply(client: Client, request: Any, timeout: float) -> Any:
    """Tells a request that was never sent from one whose fate is not known."""
    if not client.wait_for_service(DISCOVERY_SECONDS):
        raise NoReplyError("ABSENT", str(unreachable(client.service_name)))
    future = client.call_async(request)
    if not wait_until_done(future, timeout):
        client.remove_pending_request(future)
        raise NoReplyError("UNANSWERED", str(unanswered(client.service_name, timeout)))
    return succeeded(future.result())


def main() -> None:
    run("dashboard", DashboardNode)


if __name__ == "__main__":
    main()
