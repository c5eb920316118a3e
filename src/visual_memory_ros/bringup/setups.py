"""The usual ways to start the nodes: one for each launch file, shared with `visual-memory run`."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from visual_memory_ros.bringup.parameter_files import read_parameter_file
from visual_memory_ros.bringup.plan import PlannedNode, plan
from visual_memory_ros.bringup.shipped import preset_file
from visual_memory_ros.bringup.table import DEFAULT_NODES, NAMESPACE, NODES
from visual_memory_ros.parameters import Declaration, ParameterError


@dataclass(frozen=True)
class Setup:
    camera: str
    preset: str
    """Used unless another is asked for."""
    shortcuts: tuple[str, ...]
    """Parameters that are also launch arguments."""
    nodes: tuple[str, ...] = DEFAULT_NODES


_STORAGE_AND_CLOCK = ("memory_file", "read_only", "profile", "use_sim_time")
_IMAGE = ("image_topic", "info_topic", "rectified")
SETUPS = {
    "stereo": Setup("stereo", "", (*_IMAGE, "right_topic", "right_info_topic", "max_skew")),
    "rgbd": Setup("rgbd", "realsense", (*_IMAGE, "depth_topic", "depth_info_topic", "max_skew")),
    "webcam": Setup("webcam", "usb_cam", (*_IMAGE, "webcam", "video", "calibration_file")),
    "simulation": Setup("stereo", "simulation", ("seed",), (*DEFAULT_NODES, "simulator")),
}
_DASHBOARD = Declaration("dashboard", bool, False, False, "Also starts the web page.")
_SINGLE_PROCESS = Declaration(
    "single_process", bool, False, False, "Runs the nodes in one process, with less CPU and memory."
)


def launch_arguments(setup_name: str) -> dict[str, str]:
    """What each argument means. All may be left empty."""
    setup = SETUPS[setup_name]
    declared = {name: it for kind in NODES.values() for name, it in kind.parameters.items()}
    return {
        "namespace": f"Of every node; empty for {NAMESPACE}, below any pushed namespace.",
        "nodes": f"Those to run on this host; empty for {', '.join(setup.nodes)}.",
        "dashboard": _DASHBOARD.doc,
        "single_process": _SINGLE_PROCESS.doc,
        "preset": f"A driver's topics from config/presets; empty for {setup.preset or 'none'}.",
        "params_file": "A ROS parameter file. It wins over the preset; arguments win over it.",
        **{name: declared[name].doc for name in (*setup.shortcuts, *_STORAGE_AND_CLOCK)},
    }


def meant_for_us(values: Mapping[str, str], passed: Set[str], above: Set[str]) -> dict[str, str]:
    """Leaves out the launch arguments that another included file has left behind.

    `passed` names those given to our include, and `above` those of the files that include ours.
    Nearly every launch file has a namespace and a parameter file of its own, so these two are
    never inherited. The clock is the whole robot's, so it always is.
    """
    ours = passed | (above - {"namespace", "params_file"}) | {"use_sim_time"}
    return {name: value for name, value in values.items() if name in ours}


def plan_setup(setup_name: str | None, arguments: Mapping[str, object]) -> list[PlannedNode]:
    """The nodes for these launch arguments, of which empty ones count as not given.

    With no setup, the kind of camera is left to the preset and the parameter file.
    """
    given = {name: value for name, value in arguments.items() if value not in (None, "")}
    preset = str(given.pop("preset", "")).lower()
    setup = SETUPS[setup_name or ("simulation" if preset == "simulation" else "stereo")]
    files = [preset_file(name)] if (name := preset or setup.preset) else []
    if setup_name:
        given["camera"] = setup.camera
        for file in files:
            if (kind := read_parameter_file(file)["attention"]["camera"]) != setup.camera:
                raise ParameterError(f"the preset {preset} is for {kind}, not for {setup_name}")
    if params_file := given.pop("params_file", None):
        files.append(Path(str(params_file)).expanduser())

    nodes = re.findall(r"[^\s,\[\]]+", str(given.pop("nodes", ",".join(setup.nodes))).lower())
    if _DASHBOARD.convert(given.pop("dashboard", False)):
        nodes.append("dashboard")
    namespace = str(given.pop("namespace", NAMESPACE))
    single_process = bool(_SINGLE_PROCESS.convert(given.pop("single_process", False)))
    values = {
        node: {name: value for name, value in given.items() if name in kind.parameters}
        for node, kind in NODES.items()
        if node in nodes
    }
    return plan(nodes, values, files, namespace, single_process)
