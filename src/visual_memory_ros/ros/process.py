"""The process of one node or of several: start-up, failures and a prompt exit."""

import ctypes
import faulthandler
import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from queue import SimpleQueue
from typing import NoReturn, TypeAlias

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from visual_memory_ros.bringup.respawn import (
    RESPAWN_DELAY,
    RespawnRule,
    given_up_notice,
    restart_notice,
)
from visual_memory_ros.bringup.table import NODES, REFUSED
from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.garbage_collection import reduce_garbage_collection
from visual_memory_ros.ros.logs import logging_arguments
from visual_memory_ros.ros.runtime import Life, StageNode, lower_priority
from visual_memory_ros.ros.shared_memory import free_abandoned_segments

MakeNode: TypeAlias = Callable[[Life], StageNode]

CLOSING_SECONDS = 1.5
STUCK_SECONDS = 20.0
"""Of CPU time in which Python cannot run, after which the process ends, to be started again."""
SWITCH_SECONDS = 0.0002
"""How long a frame waits for the interpreter, each time that another thread has taken it."""

_LIBC = ctypes.CDLL(None)
_M_ARENA_MAX = -8


def run(name: str, make_node: MakeNode) -> NoReturn:
    """The `main` of a node: spins it until SIGINT or SIGTERM."""
    lower_priority(name)  # Before any thread starts, since each inherits it.
    run_together({name: ()}, make_node)


def run_together(arguments: Mapping[str, Sequence[str]], make_node: MakeNode) -> NoReturn:
    """The same for several nodes, each with the ROS arguments that are its own."""
    process = _Process(arguments, make_node)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: process.exit(0))
    _use_one_thread_a_library()
    _LIBC.mallopt(_M_ARENA_MAX, 1)  # Else each thread keeps the most memory that it ever needed.
    reduce_garbage_collection()
    free_abandoned_segments()
    sys.setswitchinterval(SWITCH_SECONDS)
    # The main thread only waits, so that no compiler or model can keep a signal from it.
    running = threading.Thread(target=process.run, daemon=True)
    running.start()
    status = process.await_exit()
    process.stop()
    running.join(CLOSING_SECONDS)
    sys.stdout.flush()
    os._exit(status)  # Python's own exit would wait for, or crash in, a thread that is in C code.


class _Process:
    """Each node has a thread and an executor of its own, so that none waits for another."""

    def __init__(self, arguments: Mapping[str, Sequence[str]], make_node: MakeNode) -> None:
        self._arguments, self._make_node = arguments, make_node
        self._lives: dict[str, Life] = {}
        self._stopping = threading.Event()
        self._starting = threading.Lock()  # Imports that cross between threads can fail.
        self._status: SimpleQueue[int] = SimpleQueue()  # Signal handlers may fill a queue.
        self._woken, self._wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)

    def exit(self, status: int) -> None:
        self._status.put(status)
        os.write(self._wake, b"!")

    def await_exit(self) -> int:
        """Also the watchdog: Fast DDS can spin for good on a damaged message while rclpy holds
        the interpreter's lock. The kernel counts CPU time, so no pause or busy host trips it."""
        faulthandler.register(signal.SIGVTALRM, chain=True)
        signal.set_wakeup_fd(self._wake)  # A signal may land on any thread.
        while self._status.empty():
            signal.setitimer(signal.ITIMER_VIRTUAL, STUCK_SECONDS)
            if select.select([self._woken], [], [], STUCK_SECONDS / 10)[0]:
                os.read(self._woken, 64)
            _LIBC.malloc_trim(0)  # Returns what a search or a round of learning has freed.
        return self._status.get()

    def stop(self) -> None:
        self._stopping.set()
        for life in list(self._lives.values()):
            life.end()

    def run(self) -> None:
        try:
            rclpy.init(
                args=sys.argv + logging_arguments(), signal_handler_options=SignalHandlerOptions.NO
            )
        except Exception as error:
            self.exit(_explain(error))
            return
        threads = [
            threading.Thread(target=self._keep_running, args=(name,), name=name, daemon=True)
            for name in self._arguments
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.exit(REFUSED)  # Unless it is ending already, every node has been given up.
        rclpy.shutdown()

    def _keep_running(self, name: str) -> None:
        rule = RespawnRule(name, time.monotonic())
        while True:
            life = self._lives[name] = Life(name, self._arguments[name])
            if self._stopping.is_set():
                return
            self._live(life)
            status = _explain(life.failure) if life.failure else 0
            is_last = NODES[name].essential or len(self._arguments) == 1
            if is_last and status:
                self.exit(status)
            _destroy(life)
            if is_last or not status:
                return
            if not rule.note_exit(status, time.monotonic()):
                print(given_up_notice(name), file=sys.stderr)
                return
            print(restart_notice(name, status), file=sys.stderr)
            self._stopping.wait(RESPAWN_DELAY)

    def _live(self, life: Life) -> None:
        try:
            with self._starting:
                node = self._make_node(life)
            node.refuse_unknown_parameters()
        except Exception as error:
            life.end(error)
            return
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not life.stopping.is_set():
            try:
                executor.spin_once()
            except Exception as error:
                node.health.reject(error)
                life.stopping.wait(0.01)  # A lasting fault must not take a whole core.
        try:
            node.close()
        except Exception as error:
            _explain(error)


def _destroy(life: Life) -> None:
    if life.node:
        for last_work in life.node.before_closing:
            last_work()
        life.node.destroy_node()


def _explain(error: Exception) -> int:
    """Prints the failure, and gives the exit status that goes with it."""
    if isinstance(error, VisualMemoryError | OSError):
        print(f"Error: {error}", file=sys.stderr, flush=True)
        return REFUSED
    traceback.print_exception(error)
    return 1


def _use_one_thread_a_library() -> None:
    """The nodes are the parallelism; thread pools would only fight over a robot's few cores."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = "1"  # For the libraries that are not loaded yet.
    if "cv2" in sys.modules:
        sys.modules["cv2"].setNumThreads(1)
