"""Turns a choice of nodes, files and values into each node's command line."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from visual_memory_ros.bringup.node_parameters import simulation_memory_file
from visual_memory_ros.bringup.parameter_files import read_parameter_file
from visual_memory_ros.bringup.shipped import preset_file
from visual_memory_ros.bringup.table import DEFAULT_NODES, NAMESPACE, NODES, SINGLE_PROCESS
from visual_memory_ros.parameters import ParameterError, Value, convert


@dataclass(frozen=True)
class PlannedNode:
    name: str
    namespace: str
    parameters: Mapping[str, Value]
    shares_process: bool = False

    @property
    def parameter_arguments(self) -> list[str]:
        """JSON is YAML in which every type is spelt out, so ROS has nothing to guess."""
        return [
            argument
            for name, value in self.parameters.items()
            for argument in ("-p", f"{name}:={json.dumps(value, ensure_ascii=False)}")
        ]


@dataclass(frozen=True)
class PlannedProcess:
    executable: str
    namespace: str
    nodes: tuple[str, ...]
    arguments: Sequence[str] = ()
    ros_arguments: Sequence[str] = ()


def processes(nodes: Sequence[PlannedNode]) -> list[PlannedProcess]:
    planned = [
        PlannedProcess(node.name, node.namespace, (node.name,), (), node.parameter_arguments)
        for node in nodes
        if not node.shares_process
    ]
    if sharing := [node for node in nodes if node.shares_process]:
        names = tuple(node.name for node in sharing)
        words = [word for one in sharing for word in ("--node", one.name, *one.parameter_arguments)]
        planned.append(PlannedProcess(SINGLE_PROCESS, sharing[0].namespace, names, words))
    return planned


def plan(
    nodes: Iterable[str] = DEFAULT_NODES,
    values: Mapping[str, Mapping[str, object]] | None = None,
    files: Sequence[Path] = (),
    namespace: str = NAMESPACE,
    single_process: bool = False,
) -> list[PlannedNode]:
    """Checks everything before anything starts. Later files win, and `values` win over all."""
    namespace = absolute_namespace(namespace)
    layers = [read_parameter_file(path, namespace) for path in files]
    planned, nodes = [], dict.fromkeys(nodes)
    # With the preset alone, the simulator runs on another host.
    simulated = "simulator" in nodes or preset_file("simulation") in files
    for name in nodes:
        if name not in NODES:
            raise ParameterError(f"there is no node {name!r}; choose from {', '.join(NODES)}")
        parameters = {key: value for layer in layers for key, value in layer[name].items()}
        if given := (values or {}).get(name):
            parameters |= convert(NODES[name].parameters, given)
        if name == "short_term_memory" and simulated and not parameters.get("memory_file"):
            parameters["memory_file"] = str(simulation_memory_file(namespace))
        planned.append(PlannedNode(name, namespace, parameters, single_process))
    if not planned:
        raise ParameterError(f"no node was chosen; choose from {', '.join(NODES)}")
    return planned


def absolute_namespace(namespace: str) -> str:
    parts = [part for part in namespace.split("/") if part]
    if not all(re.fullmatch(r"[A-Za-z_]\w*", part, re.ASCII) for part in parts):
        raise ParameterError(
            f"{namespace!r} is no ROS namespace; use letters, digits and underscores, "
            "with no digit first, as in /robot_2/visual_memory"
        )
    return "/" + "/".join(parts)
