"""Runs nodes as child processes where there is no `ros2 launch`."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO, Any, Self

from visual_memory_ros.bringup.environment import (
    STAYING_NOTICE,
    has_ros,
    node_environment,
    stays_on_this_host,
)
from visual_memory_ros.bringup.plan import PlannedNode, PlannedProcess, processes
from visual_memory_ros.bringup.respawn import (
    RESPAWN_DELAY,
    BringupError,
    RespawnRule,
    given_up_notice,
    restart_notice,
)
from visual_memory_ros.bringup.table import PACKAGE

_GRACE = 1.7
"""Seconds from SIGTERM to SIGKILL, so that all is over within two."""
_PR_SET_PDEATHSIG = 1


@dataclass
class _Child:
    planned: PlannedProcess
    rule: RespawnRule
    process: subprocess.Popen[bytes]
    given_up: bool = False


class Supervisor:
    """A context manager that starts the nodes, respawns them, and leaves none behind.

    `environment` adds to this process's. The nodes' output goes to `log`, or else to this
    process's. If an essential node or the last one has to be given up, all are stopped, and `check`
    and `wait` raise.
    """

    def __init__(
        self,
        nodes: Iterable[PlannedNode],
        environment: Mapping[str, str] | None = None,
        log: IO[Any] | None = None,
    ) -> None:
        if not has_ros():
            raise BringupError(
                "the nodes need ROS 2, and pip has it only for Linux on x86_64; "
                "build the package with colcon, as docs/install.md says"
            )
        self._nodes = list(nodes)
        self._environment = {**os.environ, **(environment or {})}
        self._environment |= node_environment(self._environment, self._nodes)
        self._log = log
        self._prctl = ctypes.CDLL(None).prctl
        self._children: list[_Child] = []
        self._ended: SimpleQueue[_Child | None] = SimpleQueue()
        self._failure: Exception | None = None
        self._started = threading.Event()
        self._stopping = False
        # The kernel ties a child to the thread that forked it, so one thread forks them all.
        self._thread = threading.Thread(target=self._supervise, name="supervisor", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._started.wait()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._thread.join()

    @property
    def pids(self) -> dict[str, int]:
        """The latest process of each node."""
        return {name: child.process.pid for child in self._children for name in child.planned.nodes}

    def stop(self) -> None:
        """Begins the shutdown. Safe in a signal handler."""
        self._stopping = True
        self._ended.put(None)

    def check(self) -> None:
        if self._failure is not None:
            raise self._failure

    def wait(self) -> None:
        """Returns once the nodes have gone after `stop`."""
        self._thread.join()
        self.check()

    def _supervise(self) -> None:
        try:
            if stays_on_this_host(os.environ, self._nodes):
                self._note(STAYING_NOTICE)
            for planned in processes(self._nodes):
                rule = RespawnRule(planned.executable, time.monotonic(), nodes=planned.nodes)
                self._children.append(_Child(planned, rule, self._spawn(planned)))
                self._watch(self._children[-1])
            self._started.set()
            while (child := self._ended.get()) and not self._stopping:
                self._tend(child)
        except (BringupError, OSError) as error:
            self._failure = error
        finally:
            self._started.set()
            self._end_children()

    def _watch(self, child: _Child) -> None:
        def wait() -> None:
            child.process.wait()
            self._ended.put(child)

        threading.Thread(target=wait, daemon=True).start()

    def _tend(self, child: _Child) -> None:
        name, status = child.planned.executable, child.process.returncode
        if not child.rule.note_exit(status, time.monotonic()):
            child.given_up = True
            if all(one.given_up for one in self._children):
                raise BringupError(f"{name} cannot run; its own message gives the cause")
            self._note(given_up_notice(name))
            return
        time.sleep(RESPAWN_DELAY)
        if not self._stopping:
            self._note(restart_notice(name, status))
            child.process = self._spawn(child.planned)
            self._watch(child)

    def _note(self, line: str) -> None:
        os.write((self._log or sys.stderr).fileno(), f"{line}\n".encode())

    def _spawn(self, planned: PlannedProcess) -> subprocess.Popen[bytes]:
        # -P: a folder in the working directory, such as `launch` or `test`, is not a module.
        command = [sys.executable, "-P", "-m", f"{PACKAGE}.nodes.{planned.executable}"]
        namespace = "-r", f"__ns:={planned.namespace}"
        return subprocess.Popen(
            [*command, *planned.arguments, "--ros-args", *namespace, *planned.ros_arguments],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            preexec_fn=self._tie_to_parent,
        )

    def _tie_to_parent(self) -> None:
        # SIGKILL, since no one would be left to deal with a node that ignores SIGTERM.
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # The terminal sends Ctrl-C to every child; one still importing would print a traceback.
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    def _end_children(self) -> None:
        processes = [child.process for child in self._children]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + _GRACE
        for process in processes:
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
