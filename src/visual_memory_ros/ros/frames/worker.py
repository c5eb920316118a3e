"""The thread on which a node receives and handles frames, so that its executor never waits."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from visual_memory_ros.ros.frames.inbox import Inbox
from visual_memory_ros.ros.frames.precedence import frame_in_progress
from visual_memory_ros.ros.runtime import StageNode

Item = TypeVar("Item")
T = TypeVar("T")

LONGEST_WAIT = 0.25
"""Seconds after which a job goes ahead of the frames, so that a fast camera cannot starve it."""
LONGEST_SLEEP = 0.5
"""Seconds after which the subscriptions that wake nobody are read."""
STALLED_AFTER = 3.0
"""Seconds of one frame or job."""


class FrameWorker(Generic[Item]):
    """Always takes the newest frame; one that it never got to is counted as dropped.

    Frames and jobs run one at a time, so a stage needs no lock.
    """

    def __init__(self, node: StageNode, process: Callable[[Item], None]) -> None:
        self.inbox = Inbox(node)
        self.busy_since: float | None = None
        self._node = node
        self._process = process
        self._stage, self._slot = threading.Lock(), threading.Lock()
        self._newest: Item | None = None
        self._jobs: deque[tuple[float, Callable[[], Any], Future[Any]]] = deque()
        self._thread: int | None = None
        node.every(1.0, self._check_stall)
        node.start_thread(self._work)

    def offer(self, frame: Item) -> None:
        """Leaves the frame for the worker's thread."""
        self._replace(frame)
        if threading.get_ident() != self._thread:
            self.inbox.wake()

    def hand_over(self, frame: Item) -> None:
        """Handles the frame on the caller's thread, unless that would have to wait."""
        if not self._stage.acquire(blocking=False):
            self.offer(frame)
            return
        try:
            self._replace(None)
            self._run(self._process, frame)
        finally:
            self._stage.release()

    def between_frames(self, job: Callable[[], T]) -> Future[T]:
        """Runs `job` on the frame thread, at low priority."""
        future: Future[T] = Future()
        self._jobs.append((time.monotonic() + LONGEST_WAIT, job, future))
        self.inbox.wake()
        return future

    def in_background(self, job: Callable[[], object]) -> None:
        """As `between_frames`, for a job whose result nobody waits for: its error is reported."""

        def report(done: Future[object]) -> None:
            if isinstance(error := done.exception(), Exception):
                self._node.health.reject(error)

        self.between_frames(job).add_done_callback(report)

    def _replace(self, frame: Item | None) -> None:
        with self._slot:
            dropped, self._newest = self._newest, frame
        if dropped is not None:
            self._node.health.count_drop()

    def _work(self) -> None:
        self._thread = threading.get_ident()
        while not self._node.stopping.is_set():
            if self._newest is None and not self._jobs:
                self.inbox.wait(LONGEST_SLEEP)
            self.inbox.read()
            if self._newest is not None or self._jobs:
                with self._stage:
                    self._run_next()

    def _run_next(self) -> None:
        frame = None
        if not self._jobs or time.monotonic() < self._jobs[0][0]:
            with self._slot:
                frame, self._newest = self._newest, None
        if frame is not None:
            with frame_in_progress(self._node):
                self._run(self._process, frame)
        elif self._jobs:
            self._run(_fulfil, *self._jobs.popleft()[1:])

    def _run(self, work: Callable[..., None], *arguments: Any) -> None:
        self.busy_since = time.monotonic()
        try:
            work(*arguments)
        except Exception as error:
            self._node.health.reject(error)
        self.busy_since = None

    def _check_stall(self) -> None:
        since = self.busy_since
        stalled = since is not None and time.monotonic() - since > STALLED_AFTER
        problem = "frames wait while a stage loads or compiles"
        self._node.health.report("stalled", problem if stalled else None)


def _fulfil(job: Callable[[], T], future: Future[T]) -> None:
    try:
        future.set_result(job())
    except Exception as error:
        future.set_exception(error)
