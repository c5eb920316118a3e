"""Keeps a namespace to one memory: with two, both would obey each `label` and each `undo`."""

import socket
import time
from hashlib import sha256

from std_msgs.msg import Float64

from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.ros.runtime import StageNode

NEWCOMER_SECONDS = 60.0
"""For so long after its start, a memory gives way to an older one on another host."""


class Claim:
    """Make it before opening the file, and keep it.

    On this host an abstract socket decides, which the kernel frees with its process, and which
    also stands for a node that is paused. Across hosts, rivals tell each other their age.
    """

    def __init__(self, node: StageNode) -> None:
        self._node, self._started = node, time.monotonic()
        self._socket = socket.socket(socket.AF_UNIX)
        place = repr((node.context.get_domain_id(), node.get_namespace()))
        try:
            self._socket.bind(f"\0visual_memory_ros {sha256(place.encode()).hexdigest()}")
        except OSError:
            raise self._second_memory() from None
        self._ages = node.create_publisher(Float64, "_memory_age", 1)
        node.create_subscription(Float64, "_memory_age", self._compare_ages, 10)
        node.every(0.5, self._watch)

    def refuse_beside_rival(self) -> None:
        """Two that have both run for long, as when a link comes back, wait for a person."""
        if self._node.count_services(self._node.resolve_service_name("list_labels")) > 1:
            raise self._second_memory()

    def _watch(self) -> None:
        try:
            self.refuse_beside_rival()
        except RefusalError as refusal:
            self._node.health.report("rival", str(refusal))
            self._ages.publish(Float64(data=time.monotonic() - self._started))
        else:
            self._node.health.report("rival", None)

    def _compare_ages(self, age: Float64) -> None:
        if time.monotonic() - self._started < min(age.data, NEWCOMER_SECONDS):
            self._node.life.end(self._second_memory())

    def _second_memory(self) -> RefusalError:
        return RefusalError(
            ErrorCode.UNAVAILABLE,
            f"another short_term_memory runs in {self._node.get_namespace()};"
            " stop one of them, or give it another namespace",
        )
