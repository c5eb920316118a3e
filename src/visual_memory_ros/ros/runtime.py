"""What every node shares: parameters, threads, timers and a line on `/diagnostics`."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar

from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.task import Future as RosFuture

from visual_memory_ros.bringup.table import NAMESPACE, NODES
from visual_memory_ros.parameters import Declaration, declarations
from visual_memory_ros.ros.declaration import declare, refuse_unknown, understood
from visual_memory_ros.ros.health import Health

T = TypeVar("T")

_USUAL_NICENESS = os.nice(0)


@dataclass
class Life:
    """One run of a node, from its start until it is stopped or fails."""

    name: str
    arguments: Sequence[str] = ()
    """ROS arguments for this node alone."""
    node: "StageNode | None" = None
    """Also one whose constructor has failed, and which has to be destroyed."""
    failure: Exception | None = None
    stopping: threading.Event = field(default_factory=threading.Event)

    def end(self, failure: Exception | None = None) -> None:
        """Any thread may call it. What fails after the first call is only a consequence."""
        if not self.stopping.is_set():
            self.failure = failure
            self.stopping.set()
            if self.node and (executor := self.node.executor):
                executor.create_task(lambda: None)  # Only work makes `spin_once` return.


def lower_priority(name: str) -> None:
    """Gives the calling thread, and those that it starts, the priority of this node."""
    if niceness := NODES[name].niceness:
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _USUAL_NICENESS + niceness)


class StageNode(Node):  # type: ignore[misc]
    def __init__(self, life: Life) -> None:
        own = ["--ros-args", *life.arguments]
        super().__init__(life.name, namespace=NAMESPACE, cli_args=own)
        self.life, self.stopping = life, life.stopping
        self.before_closing: list[Callable[[], object]] = []
        self._declared: dict[str, Declaration] = {}
        self.add_pre_set_parameters_callback(partial(understood, self._declared))
        self.health = Health(self, life.stopping)
        self._periodic: list[tuple[float, Callable[[], object]]] = []
        self._ticks = count(1)
        self._ticker = self.create_timer(
            1.0, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self.every(1.0, self.health.publish)
        life.node = self

    def declare(self, parameters: type[T]) -> T:
        """Declares the fields of a parameter dataclass, and returns their checked values."""
        self._declared |= declarations(parameters)
        return declare(self, parameters)

    def refuse_unknown_parameters(self) -> None:
        """Done after the constructor; one that makes a file should do it before that."""
        refuse_unknown(self)

    def create_publisher(self, *arguments: Any, **options: Any) -> Publisher:
        """Without handlers for QoS events, which the executor would go through at every message.

        A subscriber that asks for more than is offered still gets its own warning.
        """
        options.setdefault("event_callbacks", PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*arguments, **options)

    def every(self, seconds: float, callback: Callable[[], object]) -> None:
        """On the steady clock, which neither stalls nor jumps with simulated time.

        All share the timer of the shortest period, since waking the executor is what costs.
        """
        self._periodic.append((seconds, callback))
        self._period = min(period for period, _ in self._periodic)
        self._ticker.timer_period_ns = round(self._period * 1e9)
        self._ticker.reset()

    def _tick(self) -> None:
        tick = next(self._ticks)
        for seconds, callback in reversed(self._periodic):  # The checks, and then their report.
            if tick % round(seconds / self._period) == 0:
                try:
                    callback()
                except Exception as error:
                    self.health.reject(error)

    def start_thread(self, work: Callable[[], object]) -> None:
        """Runs `work` beside the executor. An exception that it lets out ends the node."""

        def guarded() -> None:
            try:
                lower_priority(self.life.name)
                work()
            except Exception as error:
                self.life.end(error)

        threading.Thread(target=guarded, name=self.life.name, daemon=True).start()

    async def result_of(self, work: Future[T]) -> T:
        """Lets a callback wait for another thread without holding up the executor."""
        done = RosFuture(executor=self.executor)
        done.add_done_callback(lambda _: None)  # Scheduling it is what wakes the executor.
        work.add_done_callback(done.set_result)
        await done
        return work.result()

    def close(self) -> None:
        """Last work of a node that is stopped in good order, after its executor."""
