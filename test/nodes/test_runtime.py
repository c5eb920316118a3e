"""What every node's process does for itself."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
from nodes.graphs import PATIENCE, running, wait_for

from visual_memory_ros.ros.shared_memory import SETTLED

SPINNING = """
import re
from visual_memory_ros.ros import process, runtime

class Spinning(runtime.StageNode):
    def __init__(self, life):
        super().__init__(life)
        self.every(0.1, lambda: re.match("(a*)*b", "a" * 100))  # It keeps the interpreter's lock.

process.STUCK_SECONDS = 0.5
process.run("features", Spinning)
"""


def test_a_node_that_is_stuck_in_a_library_ends_and_says_where(ros_home):
    ended = subprocess.run([sys.executable, "-c", SPINNING], capture_output=True, timeout=PATIENCE)
    assert ended.returncode == -signal.SIGVTALRM and b"in match" in ended.stderr


def test_a_killed_nodes_shared_memory_is_freed_by_the_next(ros_home):
    with running(["pan_tilt"], ros_home) as graph:
        graph.status("pan_tilt")
        files = psutil.Process(graph.supervisor.pids["pan_tilt"]).open_files()
        locks = [file.path for file in files if "_port" not in file.path]
        segments = [Path(lock[:-3]) for lock in locks if lock.endswith("_el")]
        for segment in segments:
            os.utime(segment, (0, segment.stat().st_mtime - SETTLED))
        assert segments
        graph.kill("pan_tilt")
        wait_for(lambda: not any(segment.exists() for segment in segments), "it to be freed")


def test_nodes_and_clients_start_where_no_log_can_be_written(ros_home, monkeypatch):
    (ros_home / "no_folder").touch()
    monkeypatch.setenv("ROS_LOG_DIR", str(ros_home / "no_folder" / "log"))
    client = "from visual_memory_ros.client import Client; Client()"
    with running(["pan_tilt"], ros_home, namespace="/unlogged") as graph:
        subprocess.run([sys.executable, "-c", client], check=True, timeout=PATIENCE)
        assert graph.status("pan_tilt")["state"] == "no head"
