"""The options with which `replay` and `doctor` are told about a camera."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from visual_memory_ros.camera.recording import CameraOptions

Command = TypeVar("Command", bound=Callable[..., Any])

_TOPICS = {
    "image": "The left or colour image.",
    "right": "The right image.",
    "depth": "Depth registered to the image.",
    "info": "CameraInfo of the image.",
    "right_info": "CameraInfo of the right image.",
    "depth_info": "CameraInfo of the depth image.",
}
_FILE = click.Path(path_type=Path)
_OPTIONS = [
    click.option(
        "--camera",
        type=click.Choice(["stereo", "rgbd", "webcam"]),
        help="The kind of camera; webcam uses the image alone. By default the topics say it.",
    ),
    *(
        click.option(f"--{role.replace('_', '-')}-topic", role, metavar="TOPIC", help=text)
        for role, text in _TOPICS.items()
    ),
    click.option("--calibration", type=_FILE, help="A YAML file in place of CameraInfo."),
    click.option("--right-calibration", type=_FILE, help="The same for the right image."),
    click.option(
        "--rectified",
        type=click.Choice(["by_name", "already", "not_yet"]),
        help="Whether the images come rectified. By default, if 'rect' is in their topic's name.",
    ),
    click.option(
        "--max-skew",
        type=click.FloatRange(0, 1),
        metavar="SECONDS",
        help="How far apart the stamps of a pair may be.",
    ),
]


def camera_options(command: Command) -> Command:
    """Adds keyword arguments that `chosen_camera` reads."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def chosen_camera(given: Mapping[str, Any]) -> "CameraOptions":
    from visual_memory_ros.camera.pairing import MAX_SKEW
    from visual_memory_ros.camera.recording import CameraOptions
    from visual_memory_ros.camera.topics import CameraTopics

    return CameraOptions(
        topics=CameraTopics(**{role: given[role] or "" for role in _TOPICS}),
        kind=given["camera"],
        calibration=given["calibration"],
        right_calibration=given["right_calibration"],
        rectified={"already": True, "not_yet": False}.get(given["rectified"]),
        max_skew=MAX_SKEW if given["max_skew"] is None else given["max_skew"],
    )
