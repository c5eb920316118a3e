import signal

import pytest

from visual_memory_ros.bringup.respawn import HEALTHY_AFTER, MAX_CRASHES, BringupError, RespawnRule
from visual_memory_ros.bringup.table import REFUSED


def test_a_refusal_is_final():
    with pytest.raises(BringupError, match="features cannot run"):
        RespawnRule("features", 0).note_exit(REFUSED, 1)


@pytest.mark.parametrize("status", [1, -signal.SIGSEGV])
def test_a_crash_loop_is_given_up(status):
    rule = RespawnRule("features", 0)
    for second in range(1, MAX_CRASHES):
        rule.note_exit(status, second)
    with pytest.raises(BringupError, match="in a row"):
        rule.note_exit(status, MAX_CRASHES)


@pytest.mark.parametrize(("status", "life"), [(-signal.SIGKILL, 1), (0, 1), (1, HEALTHY_AFTER + 1)])
def test_kills_and_rare_crashes_never_add_up(status, life):
    rule = RespawnRule("features", 0)
    for count in range(1, 200):
        rule.note_exit(status, count * life)
    assert rule.crashes <= 1


@pytest.mark.parametrize("node", ["dashboard", "pan_tilt"])
def test_a_node_that_recognition_does_not_need_is_given_up_alone(node):
    assert not RespawnRule(node, 0).note_exit(REFUSED, 1)
    rule = RespawnRule(node, 0)
    assert [rule.note_exit(1, 1) for _ in range(MAX_CRASHES)][-2:] == [True, False]


def test_a_shared_process_is_needed_if_any_of_its_nodes_is():
    assert not RespawnRule("single_process", 0, nodes=["search", "pan_tilt"]).note_exit(REFUSED, 1)
    with pytest.raises(BringupError, match="single_process cannot run"):
        RespawnRule("single_process", 0, nodes=["search", "features"]).note_exit(REFUSED, 1)
