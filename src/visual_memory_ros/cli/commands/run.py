"""`visual-memory run`: starts the nodes where there is no `ros2 launch`."""

import signal
from pathlib import Path
from typing import Any

import click

from visual_memory_ros.bringup.shipped import presets
from visual_memory_ros.bringup.table import DEFAULT_NODES, NAMESPACE

_FILE = click.Path(dir_okay=False)
_EXISTING_FILE = click.Path(exists=True, dir_okay=False)
_CAMERA_OF_OPTION = {
    "right_topic": "stereo",
    "depth_topic": "rgbd",
    "webcam": "webcam",
    "video": "webcam",
}


@click.command()
@click.option(
    "--memory",
    "memory_file",
    type=_FILE,
    help="The memory file.  [default: $ROS_HOME/visual_memory/NAMESPACE.db]",
)
@click.option("--profile", metavar="NAME", help="Features of a new memory: default or paper.")
@click.option(
    "--params-file",
    type=click.Path(path_type=Path),
    help="A ROS parameter file. It wins over the preset, and options win over it.",
)
@click.option("--preset", type=click.Choice(list(presets())), help="A camera driver's topics.")
@click.option(
    "--camera",
    type=click.Choice(["stereo", "rgbd", "webcam"]),
    help="Kind of camera.  [default: what the other options imply, else stereo]",
)
@click.option("--image-topic", metavar="TOPIC", help="The left or colour image.")
@click.option("--right-topic", metavar="TOPIC", help="A stereo camera's right image.")
@click.option("--depth-topic", metavar="TOPIC", help="Depth registered to the colour image.")
@click.option("--info-topic", metavar="TOPIC", help="CameraInfo, if not beside the image.")
@click.option("--right-info-topic", metavar="TOPIC", help="The same for the right image.")
@click.option("--depth-info-topic", metavar="TOPIC", help="The same for the depth image.")
@click.option("--max-skew", metavar="SECONDS", help="How far the stamps of a pair may differ.")
@click.option("--rectified", metavar="HOW", help="already or not_yet.  [default: by_name]")
@click.option("--webcam", type=click.IntRange(0), metavar="N", help="Reads /dev/videoN itself.")
@click.option("--video", type=_EXISTING_FILE, help="Plays a video file as the camera.")
@click.option(
    "--calibration",
    "calibration_file",
    type=_EXISTING_FILE,
    help="A calibration in YAML, in place of the image's CameraInfo.",
)
@click.option("--namespace", default=NAMESPACE, show_default=True, help="Of every node.")
@click.option(
    "--nodes",
    metavar="A,B",
    help=f"Those to run on this host.  [default: {', '.join(DEFAULT_NODES)}]",
)
@click.option("--dashboard", is_flag=True, help="Also starts the web page.")
@click.option(
    "--single-process",
    is_flag=True,
    help="Runs the nodes in one process, with less CPU and memory.",
)
@click.option("--read-only", is_flag=True, help="Refuses every change to the memory.")
@click.option("--use-sim-time", is_flag=True, help="Takes the time from /clock.")
def command(camera: str | None, use_sim_time: bool, read_only: bool, **arguments: Any) -> None:
    """Start the nodes, and keep them running until Ctrl-C."""
    from visual_memory_ros.bringup.setups import plan_setup
    from visual_memory_ros.bringup.supervisor import Supervisor

    arguments |= {"use_sim_time": use_sim_time or None, "read_only": read_only or None}
    supervisor = Supervisor(plan_setup(_kind_of_camera(camera, arguments), arguments))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: supervisor.stop())
    with supervisor:
        supervisor.wait()


def _kind_of_camera(camera: str | None, arguments: dict[str, Any]) -> str | None:
    """None leaves it to the preset and the parameter file."""
    sources = [name for name in _CAMERA_OF_OPTION if arguments[name] is not None]
    flags = [f"--{name.replace('_', '-')}" for name in sources]
    if len(sources) > 1:
        raise click.UsageError(f"{' and '.join(flags)} are different cameras; give one")
    if sources:
        implied = _CAMERA_OF_OPTION[sources[0]]
        if camera not in (None, implied):
            raise click.UsageError(f"{flags[0]} is for --camera {implied}, not {camera}")
        return implied
    image_alone = arguments["image_topic"] and not (arguments["preset"] or arguments["params_file"])
    return camera or ("webcam" if image_alone else None)
