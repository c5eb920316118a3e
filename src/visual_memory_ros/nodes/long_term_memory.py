"""The long-term memory node: consolidates at low priority, on any host, and keeps no file."""

import threading
from collections.abc import Callable

from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.memory.consolidation.long_term import LongTermMemory
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.msg import MemoryState
from visual_memory_ros.ros.conversions.images import byte_field
from visual_memory_ros.ros.frames.precedence import let_the_frame_finish
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.qos import LATCHED
from visual_memory_ros.ros.runtime import Life, StageNode
from visual_memory_ros.ros.services.calls import call
from visual_memory_ros.srv import Exchange

TIMEOUT = 10.0
REST_SECONDS = 2.0
"""After a round that failed."""
IDLE_SECONDS = 30.0
"""How often it asks for work unprompted. A `memory_state` that is lost is soon repeated."""


class LongTermMemoryNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self._memory = LongTermMemory(self._remote("offer"), self._remote("accept"))
        self._changed = threading.Event()
        self._learning = False
        self._state: MemoryState | None = None
        self.create_subscription(MemoryState, "memory_state", self._follow, LATCHED)
        self.health.details = lambda: {"state": "learning" if self._learning else "resting"}
        self.start_thread(self._consolidate)

    def _follow(self, state: MemoryState) -> None:
        if state != self._state:
            self._state = state
            self._changed.set()

    def _remote(self, service: str) -> Callable[[bytes], bytes]:
        client = self.create_client(Exchange, service)

        def exchange(payload: bytes) -> bytes:
            request = Exchange.Request(payload=byte_field(payload))
            return bytes(call(client, request, TIMEOUT).payload)

        return exchange

    def _consolidate(self) -> None:
        while not self.stopping.is_set():
            self._changed.clear()
            rest: float | None = IDLE_SECONDS
            let_the_frame_finish()
            try:
                self._learning = self._memory.step()
            except VisualMemoryError as error:
                self._learning, rest, state = False, REST_SECONDS, "is waiting"
                if isinstance(error, RefusalError) and error.code == ErrorCode.INTERNAL:
                    # The same round would meet the same bug.
                    rest, state = None, "has stopped until the memory changes"
                self.health.report("consolidation", f"consolidation {state}: {error}")
            else:
                self.health.report("consolidation", None)
            if not self._learning:
                self._changed.wait(rest)


def main() -> None:
    run("long_term_memory", LongTermMemoryNode)


if __name__ == "__main__":
    main()
