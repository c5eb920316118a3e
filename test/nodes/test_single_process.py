"""All the nodes in one process, before the simulator."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from nodes.graphs import PATIENCE, running, wait_for

from visual_memory_ros import msg
from visual_memory_ros.bringup.respawn import MAX_CRASHES
from visual_memory_ros.bringup.table import DEFAULT_NODES, NODES
from visual_memory_ros.camera.decoding import stamp_of
from visual_memory_ros.ros.qos import FRAMES, LATCHED

NAMESPACE = "/robot_2/memory"
WORKING = [name for name in (*DEFAULT_NODES, "simulator") if name != "pan_tilt"]
CRASHING = """
import time
from visual_memory_ros.ros import process, runtime

def make(life):
    node = runtime.StageNode(life)
    if life.name == "dashboard":
        node.start_thread(lambda: 1 / 0)
        lives.append(life)
    else:
        node.start_thread(refuse_at_last)
    return node

def refuse_at_last():
    while len(lives) < CRASHES:
        time.sleep(0.01)
    raise OSError("the disk is gone")

lives, process.RESPAWN_DELAY = [], 0
process.run_together({"dashboard": (), "features": ()}, make)
"""


@pytest.fixture(scope="module")
def graph(ros_home):
    values = {
        "simulator": {"frame_rate": 8},
        "short_term_memory": {"late_label_seconds": 0},
        "pan_tilt": {"joints": ["one", "too", "many"]},
    }
    nodes = [*DEFAULT_NODES, "simulator"]
    with running(nodes, ros_home, values, NAMESPACE, single_process=True) as graph:
        graph.robot.wait_until_ready()
        yield graph


def stamps_since(messages, start, target_in=lambda message: message):
    return [stamp for one in list(messages) if (stamp := stamp_of(target_in(one))) >= start]


def test_the_nodes_keep_their_names_and_one_that_cannot_run_goes_alone(graph):
    assert len(set(graph.supervisor.pids.values())) == 1
    wait_for(lambda: "pan_tilt cannot run, and the other nodes go on" in graph.log.read_text())

    def names():
        seen = graph.node.get_node_names_and_namespaces()
        return {name for name, namespace in seen if namespace == NAMESPACE and name in NODES}

    wait_for(lambda: names() == set(WORKING), "the nodes")
    assert all(graph.status(name)["rejected"] == "0" for name in WORKING)


def test_each_node_has_its_own_parameters(graph):
    assert graph.tune("attention", "max_distance", 1.1).successful
    assert "less than max_distance" in graph.tune("attention", "min_distance", 2.0).reason
    assert not graph.tune("segregation", "max_distance", 1.1).successful


def test_with_nothing_shown_every_frame_has_its_answer_while_the_later_stages_rest(graph):
    targets = graph.record(msg.Target, "target")
    first = stamp_of(wait_for(lambda: targets)[0])
    counts = {name: int(graph.status(name)["frames"]) for name in ("attention", "features")}

    def frames(name):
        return int(graph.status(name)["frames"]) - counts[name]

    wait_for(lambda: frames("attention") > frames("features") + 10, "frames to be spared")
    seen = stamps_since(targets, first)
    wait_for(lambda: stamp_of(graph.answers[-1]) >= seen[-1])
    assert stamps_since(graph.answers, first)[: len(seen)] == seen


def test_a_lesson_is_recognised_and_consolidated_at_low_priority(graph):
    states = graph.record(msg.MemoryState, "memory_state", LATCHED)
    graph.show("red cup")
    graph.robot.label("mug")
    graph.answer(lambda answer: answer.name == "mug", "the name")
    wait_for(lambda: states and states[-1].object_nodes, "consolidation")
    threads = psutil.Process(graph.supervisor.pids["features"]).threads()
    usual, low = os.nice(0), min(os.nice(0) + NODES["long_term_memory"].niceness, 19)
    assert {usual, low} <= {os.getpriority(os.PRIO_PROCESS, thread.id) for thread in threads}


def test_a_listener_between_the_stages_gets_the_frames_and_none_is_answered_twice(graph):
    heard = graph.record(msg.Features, "features")
    wait_for(lambda: len(heard) > 5)
    seen = stamps_since(heard, 0, lambda features: features.figure.target)
    wait_for(lambda: stamp_of(graph.answers[-1]) > seen[-1])
    assert stamps_since(graph.answers, seen[0])[: len(seen)] == seen
    assert heard[-1].vector and heard[-1].figure.mask.width == heard[-1].figure.image.width > 0


def test_a_stage_still_hears_its_topic(graph):
    publisher = graph.node.create_publisher(msg.Crop, "crop", FRAMES)
    bad = msg.Crop(target=msg.Target(track_id=1))
    wait_for(lambda: publisher.publish(bad) or "0x0" in graph.status("segregation")["message"])


def test_it_ends_cleanly_on_a_signal_and_is_started_again(graph):
    process = psutil.Process(graph.supervisor.pids["attention"])
    process.send_signal(signal.SIGTERM)
    wait_for(lambda: "single_process ended with status 0" in graph.log.read_text())
    wait_for(lambda: graph.supervisor.pids["attention"] != process.pid, "another process")


def test_only_a_node_that_recognition_needs_ends_the_process(ros_home):
    script = CRASHING.replace("CRASHES", str(MAX_CRASHES))
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=PATIENCE
    )
    assert ended.stderr.count("dashboard ended with status 1; starting it again") == MAX_CRASHES - 1
    assert ended.returncode == 2 and "Error: the disk is gone" in ended.stderr
