"""Our launch files within others, under the real `launch`, which a sourced ROS has."""

import pytest

pytest.importorskip("launch_ros", reason="launch_ros is not on PyPI")

from launch import LaunchContext, LaunchDescription, LaunchDescriptionSource
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.utilities import visit_all_entities_and_collect_futures
from launch_ros.actions import Node, PushRosNamespace

from visual_memory_ros.bringup.launching import launch_description
from visual_memory_ros.bringup.setups import SETUPS


def include(*entities, **arguments):
    source = LaunchDescriptionSource(LaunchDescription(entities))
    return IncludeLaunchDescription(source, launch_arguments=arguments.items())


def ours(setup="stereo", **arguments):
    return include(*launch_description(setup).entities, **arguments)


def driver():
    defaults = {"namespace": "oak", "params_file": "/no/oak.yaml", "image_topic": "/oak/image"}
    return include(*(DeclareLaunchArgument(it, default_value=defaults[it]) for it in defaults))


@pytest.fixture
def launch(monkeypatch):
    """Runs a launch file up to the processes. Gives the nodes' commands, and launch's table."""
    commands = {}

    def note(node, context):
        node._perform_substitutions(context)
        words = (part for word in node.cmd[1:] for part in word if hasattr(part, "text"))
        commands[node.node_name] = " ".join(word.text for word in words)

    monkeypatch.setattr(Node, "execute", note)

    def run(*entities, **command_line):
        context = LaunchContext()
        visit_all_entities_and_collect_futures(include(*entities, **command_line), context)
        return commands, context.launch_configurations

    return run


@pytest.mark.parametrize("setup", SETUPS)
def test_each_node_starts_below_a_pushed_namespace(launch, setup):
    commands, _ = launch(PushRosNamespace("robot_2"), ours(setup))
    assert list(commands) == [f"/robot_2/visual_memory/{name}" for name in SETUPS[setup].nodes]


def test_a_driver_s_arguments_do_not_reach_us(launch):
    commands, _ = launch(driver(), ours())
    assert "oak" not in commands["/visual_memory/attention"]


def test_our_defaults_do_not_reach_a_driver(launch):
    _, table = launch(ours(), driver())
    assert (table["namespace"], table["params_file"]) == ("oak", "/no/oak.yaml")


def test_what_is_passed_counts_even_if_the_driver_has_the_same_value(launch):
    commands, _ = launch(driver(), ours(namespace="oak", image_topic="/oak/image"))
    assert "/oak/image" in commands["/oak/attention"]


def test_the_command_line_and_the_parent_s_own_arguments_reach_us(launch):
    memory = DeclareLaunchArgument("memory_file", default_value="robot.db")
    commands, _ = launch(memory, driver(), ours(), dashboard="true", namespace="camera")
    assert "robot.db" in commands["/visual_memory/short_term_memory"]
    assert "/visual_memory/dashboard" in commands


def test_a_second_robot_does_not_get_the_first_one_s_memory(launch):
    commands, _ = launch(ours(namespace="a", memory_file="a.db"), ours(namespace="b"))
    assert "a.db" in commands["/a/short_term_memory"]
    assert "a.db" not in commands["/b/short_term_memory"]


def test_a_single_process_renames_none_of_its_nodes(launch):
    commands, _ = launch(PushRosNamespace("robot_2"), ours(single_process="true", max_skew="0.5"))
    (command,) = commands.values()
    assert "--node attention -p max_skew:=0.5" in command and "--node features" in command
    assert "__node" not in command
