"""When a node that has ended is started again, under `visual-memory run` and `ros2 launch`."""

import signal
from collections.abc import Collection
from dataclasses import dataclass

from visual_memory_ros.bringup.table import NODES, REFUSED
from visual_memory_ros.errors import VisualMemoryError

RESPAWN_DELAY = 0.2
MAX_CRASHES = 5
HEALTHY_AFTER = 30.0
"""Seconds of running after which earlier crashes no longer count."""

_ENDED_FROM_OUTSIDE = (0, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT)


class BringupError(VisualMemoryError):
    """The nodes cannot be started, or one of them cannot be kept running."""


@dataclass
class RespawnRule:
    name: str
    started: float
    crashes: int = 0
    nodes: Collection[str] = ()
    """Those of a process that is not named after its one node."""

    def note_exit(self, status: int, now: float) -> bool:
        """Whether to start the node again. If an essential one would only fail again, it raises."""
        if now - self.started > HEALTHY_AFTER:
            self.crashes = 0
        self.started = now
        self.crashes += status not in _ENDED_FROM_OUTSIDE
        if status == REFUSED:
            failure = f"{self.name} cannot run; its own message gives the cause"
        elif self.crashes >= MAX_CRASHES:
            failure = f"{self.name} crashed {MAX_CRASHES} times in a row; see its output"
        else:
            return True
        if any(NODES[name].essential for name in self.nodes or [self.name]):
            raise BringupError(failure)
        return False


def restart_notice(name: str, status: int) -> str:
    ending = f"signal {-status}" if status < 0 else f"status {status}"
    return f"{name} ended with {ending}; starting it again"


def given_up_notice(name: str) -> str:
    return f"{name} cannot run, and the other nodes go on without it"
