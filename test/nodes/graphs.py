"""Real node processes for tests, in a ROS domain of their own on this host."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from unittest import mock

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("visual_memory_ros.msg", reason="the ROS interfaces are not built")


from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from visual_memory_ros.bringup.isolation import isolate
from visual_memory_ros.bringup.plan import plan
from visual_memory_ros.bringup.shipped import preset_file
from visual_memory_ros.bringup.supervisor import Supervisor
from visual_memory_ros.bringup.table import NAMESPACE
from visual_memory_ros.client import Client, RefusalError
from visual_memory_ros.msg import Recognition
from visual_memory_ros.ros.qos import EVENTS
from visual_memory_ros.srv import Show

PATIENCE = 120.0
"""Long enough for a busy machine that has to compile; a passing test never waits it out."""
TRACK_GAP = 0.5
"""Seconds. An object that comes back sooner than this may go on with its old track."""


def wait_for(condition, what="the condition", seconds=PATIENCE, every=0.02):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds:g} s for {what}"
        time.sleep(every)
    return value


@contextmanager
def own_domain(ros_home):
    """For the duration, this process and its children are alone, and write under `ros_home`."""
    with mock.patch.dict(os.environ, ROS_HOME=str(ros_home)):
        yield isolate(random.sample(range(40, 60), 20))


@contextmanager
def refused(code, match=None):
    with pytest.raises(RefusalError, match=match) as refusal:
        yield
    assert refusal.value.code == code, refusal.value


def command(*arguments, **options):
    """Runs `visual-memory` to its end."""
    words = [sys.executable, "-m", "visual_memory_ros", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE, **options)


class Graph:
    """Supervised nodes and a client, `robot`. Make one with `running`."""

    def __init__(self, supervisor, robot, log):
        self.supervisor, self.robot, self.log = supervisor, robot, log
        self.node = robot.connection.node
        self._statuses = {}
        robot.connection.listen(DiagnosticArray, "/diagnostics", self._note_statuses, EVENTS)

    def record(self, kind, topic, qos=EVENTS):
        """A list that grows with the topic's messages."""
        messages = []
        self.robot.connection.listen(kind, topic, messages.append, qos)
        return messages

    def status(self, node):
        """The node's latest diagnostics as one dictionary."""
        name = f"{self.node.get_namespace()}/{node}"
        status = wait_for(lambda: self.supervisor.check() or self._statuses.get(name), name)
        values = {pair.key: pair.value for pair in status.values}
        return {"level": status.level, "message": status.message, **values}

    def advice(self, node, words):
        """Waits for a diagnostic with these words, and gives all of it."""
        wait_for(lambda: words in self.status(node)["message"], f"{words!r} from {node}")
        return self.status(node)["message"]

    def tune(self, node, name, value):
        """As `ros2 param set`; gives the result."""
        setter = self.robot.connection.client(SetParameters, f"{node}/set_parameters")
        wait_for(setter.service_is_ready, "the parameter service")
        change = Parameter(name, value=value).to_parameter_msg()
        return setter.call(SetParameters.Request(parameters=[change])).results[0]

    @contextmanager
    def tuned(self, node, name, value, usual):
        assert self.tune(node, name, value).successful
        try:
            yield
        finally:
            assert self.tune(node, name, usual).successful

    def kill(self, node):
        """SIGKILL; returns once the supervisor has started it again."""
        pid = self.supervisor.pids[node]
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: self.supervisor.pids[node] != pid, f"{node} to be started again")

    def _note_statuses(self, message):
        self._statuses.update({status.name: status for status in message.status})


class SimulatedGraph(Graph):
    """For nodes that include the simulator."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.answers = self.record(Recognition, "recognition")

    def answer(self, condition=lambda _: True, what="an answer"):
        """The first answer from now on that meets the condition."""
        start = len(self.answers)
        return wait_for(
            lambda: self.supervisor.check() or next(filter(condition, self.answers[start:]), None),
            what,
        )

    def show(self, choice, roam=False):
        """Returns the first answer for it, once whatever was in view has gone."""
        self.robot.connection.call(Show, "simulator/show", PATIENCE, choice="")
        nothing = self.answer(lambda answer: not answer.track_id, "an empty view")
        if not choice:
            return nothing
        time.sleep(TRACK_GAP)
        self.robot.connection.call(Show, "simulator/show", PATIENCE, choice=choice, roam=roam)
        return self.answer(lambda answer: answer.track_id, f"{choice} to be seen")


@contextmanager
def running(nodes, folder, values=None, namespace=NAMESPACE, single_process=False):
    """Call it within `own_domain`. With the simulator among the nodes, it is their camera."""
    simulated, values = "simulator" in nodes, dict(values or {})
    # On a busy host any two frames may be seconds apart.
    values["short_term_memory"] = {"camera_timeout": PATIENCE} | values.get("short_term_memory", {})
    presets = [preset_file("simulation")] if simulated else []
    planned = plan(nodes, values, presets, namespace, single_process)
    log = folder / f"{namespace.strip('/').replace('/', '.')}.log"
    with (
        log.open("a") as output,
        Supervisor(planned, log=output) as supervisor,
        Client(namespace, PATIENCE) as robot,
    ):
        try:
            yield (SimulatedGraph if simulated else Graph)(supervisor, robot, log)
        finally:
            print(log.read_text())
    assert "Traceback" not in log.read_text()
