"""Frames go before the background work of their process.

A low priority does not see to that. A frame lets go of the interpreter at each call of NumPy or
OpenCV, and another thread that runs Python then keeps it for a while, on whichever core.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from visual_memory_ros.bringup.table import NODES
from visual_memory_ros.ros.runtime import StageNode

LONGEST_YIELD = 0.2
"""Seconds. A frame that takes longer is loading or compiling."""

_between_frames = threading.Event()
_between_frames.set()


@contextmanager
def frame_in_progress(node: StageNode) -> Iterator[None]:
    if not NODES[node.life.name].niceness:
        _between_frames.clear()
    try:
        yield
    finally:
        _between_frames.set()


def let_the_frame_finish() -> None:
    """For background work, before each short step. It gets at least one step for each frame."""
    _between_frames.wait(LONGEST_YIELD)
