import ast
from pathlib import Path

import pytest

from visual_memory_ros.bringup.environment import node_environment
from visual_memory_ros.bringup.plan import plan, processes
from visual_memory_ros.bringup.setups import SETUPS, launch_arguments, meant_for_us, plan_setup
from visual_memory_ros.bringup.shipped import presets
from visual_memory_ros.bringup.table import DEFAULT_NODES, NODES
from visual_memory_ros.parameters import ParameterError

ROOT = Path(__file__).parents[2]


def planned(setup, **arguments):
    return {node.name: node.parameters for node in plan_setup(setup, arguments)}


def test_each_setup_has_the_launch_file_of_its_name():
    called = {}
    for path in (ROOT / "launch").glob("*.launch.py"):
        *_, function = ast.parse(path.read_text()).body
        assert function.name == "generate_launch_description"
        called[path.name] = ast.unparse(function.body)
    assert called == {f"{it}.launch.py": f"return launch_description({it!r})" for it in SETUPS}


@pytest.mark.parametrize("setup", SETUPS)
def test_a_launch_file_needs_no_argument(setup):
    nodes = planned(setup, **dict.fromkeys(launch_arguments(setup), ""))
    assert tuple(nodes) == SETUPS[setup].nodes
    assert nodes["attention"]["camera"] == SETUPS[setup].camera
    assert ("joints" in nodes["pan_tilt"]) == (setup == "simulation"), "no real head may move"


def test_only_launch_arguments_that_are_meant_for_us_count():
    names = ("namespace", "params_file", "image_topic", "memory_file", "use_sim_time")
    values = dict.fromkeys(names, "set")
    assert list(meant_for_us(values, set(), set())) == ["use_sim_time"]
    assert tuple(meant_for_us(values, set(), set(names))) == names[2:]
    assert meant_for_us(values, set(names), set()) == values


def test_arguments_reach_the_nodes_that_have_them_with_their_types():
    nodes = planned("webcam", webcam="0", memory_file="007", use_sim_time="True")
    assert nodes["attention"]["webcam"] == 0
    assert nodes["short_term_memory"] == {"memory_file": "007", "use_sim_time": True}
    assert all(parameters["use_sim_time"] is True for parameters in nodes.values())


def test_the_file_wins_over_the_preset_and_an_argument_over_the_file(tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text("/**: {ros__parameters: {image_topic: /file, depth_topic: /file_depth}}")
    attention = planned("rgbd", preset="zed", params_file=file, image_topic="/given")["attention"]
    assert attention == {"camera": "rgbd", "image_topic": "/given", "depth_topic": "/file_depth"}


def test_a_host_runs_only_the_nodes_asked_for():
    nodes = planned("stereo", nodes="long_term_memory, features", dashboard="true")
    assert list(nodes) == ["long_term_memory", "features", "dashboard"]


@pytest.mark.parametrize("preset", presets())
def test_a_preset_names_its_camera_s_topics(preset):
    attention = planned(None, preset=preset)["attention"]
    second = {"stereo": {"right_topic"}, "rgbd": {"depth_topic"}, "webcam": set()}
    assert set(attention) >= {"image_topic", *second[attention["camera"]]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nodes": "atention"}, "no node 'atention'"),
        ({"nodes": ","}, "no node was chosen"),
        ({"namespace": "robot-1"}, "no ROS namespace"),
        ({"namespace": "/2nd"}, "no ROS namespace"),
        ({"preset": "kinect"}, "no preset 'kinect'; choose from"),
        ({"preset": "realsense"}, "is for rgbd"),
        ({"profile": "fast"}, "profile must be one of"),
    ],
)
def test_bad_arguments_are_refused_before_anything_starts(arguments, message):
    with pytest.raises(ParameterError, match=message):
        plan_setup("stereo", arguments)


def test_namespaces_are_made_absolute():
    assert [(n.name, n.namespace) for n in plan(namespace="a/b/")] == [
        (name, "/a/b") for name in DEFAULT_NODES
    ]


def test_values_are_spelt_out_for_ros():
    (node,) = plan(["pan_tilt"], {"pan_tilt": {"joints": ["no", "007"], "home_after": 1}})
    assert node.parameter_arguments == ["-p", 'joints:=["no", "007"]', "-p", "home_after:=1.0"]


def test_every_node_of_the_table_has_a_module():
    assert all((ROOT / f"src/visual_memory_ros/nodes/{name}.py").is_file() for name in NODES)


def test_the_dds_profile_is_supplied_unless_the_user_has_one(tmp_path, monkeypatch):
    variable = "FASTRTPS_DEFAULT_PROFILES_FILE"
    monkeypatch.chdir(tmp_path)
    assert "UDPv4" in Path(node_environment({})[variable]).read_text()
    for own in (variable, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS"):
        assert variable not in node_environment({own: "mine"})
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert variable not in node_environment({})


@pytest.mark.parametrize("given", ["true", "True", True])
def test_single_process_gives_each_node_its_own_parameters_in_one_command(given):
    arguments = {"single_process": given, "nodes": "attention,features", "max_skew": "0.5"}
    (process,) = processes(plan_setup("stereo", arguments))
    assert process.nodes == ("attention", "features")
    assert " ".join(process.arguments) == (
        '--node attention -p max_skew:=0.5 -p camera:="stereo" --node features'
    )
    assert len(processes(plan_setup("stereo", arguments | {"single_process": "false"}))) == 2
