"""The body of every launch file, and the only module that needs `launch_ros`."""

import inspect
import os
import shutil
import time
from collections.abc import Collection, Mapping
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
)
from launch.events import matches_action
from launch.events.process import ShutdownProcess
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node

from visual_memory_ros.bringup.environment import (
    STAYING_NOTICE,
    node_environment,
    stays_on_this_host,
)
from visual_memory_ros.bringup.plan import PlannedProcess, processes
from visual_memory_ros.bringup.respawn import RESPAWN_DELAY, RespawnRule
from visual_memory_ros.bringup.setups import launch_arguments, meant_for_us, plan_setup
from visual_memory_ros.bringup.table import NAMESPACE, PACKAGE, SINGLE_PROCESS


def launch_description(setup_name: str) -> LaunchDescription:
    arguments = launch_arguments(setup_name)

    def start(context: LaunchContext) -> list[Any]:
        given, notices = _own_values(context, arguments)
        # Resolved here, since a parameter file's sections are matched against it.
        if not (namespace := given.get("namespace") or NAMESPACE[1:]).startswith("/"):
            pushed = context.launch_configurations.get("ros_namespace", "")
            given["namespace"] = f"{pushed}/{namespace}"
        nodes = plan_setup(setup_name, given)
        if stays_on_this_host(os.environ, nodes):
            notices.append(STAYING_NOTICE)
        environment = node_environment(os.environ, nodes)
        return [
            *(LogInfo(msg=notice) for notice in notices),
            *(_action(process, environment) for process in processes(nodes)),
        ]

    declarations = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in arguments.items()
    ]
    # The group keeps our empty defaults from a driver's launch file that is included later.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=start)])])


def _own_values(context: LaunchContext, names: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """The values that are meant for us, and a notice if there are others by the same names."""
    values = {name: value for name in names if (value := context.launch_configurations[name])}
    own = meant_for_us(values, *_named_on_the_way_here(context))
    others = ", ".join(name for name in values if name not in own)
    notice = f"{PACKAGE} ignores what was not passed to its include: {others}"
    return own, [notice] if others else []


def _named_on_the_way_here(context: LaunchContext) -> tuple[set[str], set[str]]:
    """What our include was passed, and what the files above it were passed or declare.

    Launch keeps every file's arguments in one table, with no note of who set them. But it runs an
    included file from within its include, so the call stack holds just the files above ours.
    """
    passed: list[set[str]] = []
    declared: set[str] = set()
    for caller in inspect.stack(0):
        if caller.function != "visit_all_entities_and_collect_futures":
            continue
        entity = caller.frame.f_locals["entity"]
        if isinstance(entity, IncludeLaunchDescription):
            names = (normalize_to_list_of_substitutions(it) for it, _ in entity.launch_arguments)
            passed.append({perform_substitutions(context, name) for name in names})
        elif isinstance(entity, LaunchDescription):
            declared |= {it.name for it in entity.entities if isinstance(it, DeclareLaunchArgument)}
    # With no include, a program runs this description itself, and there is no other file.
    ours, *above = passed or [set(context.launch_configurations)]
    return ours, declared.union(*above)


def _action(process: PlannedProcess, environment: Mapping[str, str]) -> Node:
    name = process.executable
    rule = RespawnRule(name, time.monotonic(), nodes=process.nodes)

    def on_exit(event: Any, context: LaunchContext) -> list[Any]:
        if context.is_shutdown or rule.note_exit(event.returncode, time.monotonic()):
            return []
        return [
            LogInfo(msg=f"{name} cannot run, and is not started again"),
            EmitEvent(event=ShutdownProcess(process_matcher=matches_action(event.action))),
        ]

    return Node(
        package=PACKAGE,
        executable=name,
        name=None if name == SINGLE_PROCESS else name,  # A name would be every node's.
        exec_name=name,
        namespace=process.namespace,
        arguments=list(process.arguments),
        ros_arguments=list(process.ros_arguments),
        additional_env=environment,
        # `ros2 launch` leaves its children running when it is terminated or killed.
        prefix="setpriv --pdeathsig TERM" if shutil.which("setpriv") else None,
        output="screen",
        respawn=True,
        respawn_delay=RESPAWN_DELAY,
        on_exit=on_exit,
    )
