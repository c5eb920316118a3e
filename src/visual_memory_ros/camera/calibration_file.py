"""Calibration files, as ROS's `camera_calibration` and OpenCV write them."""

import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml

from visual_memory_ros.camera.calibration import calibration_of
from visual_memory_ros.camera.decoding import Message
from visual_memory_ros.camera.errors import CameraError, one_line

MAX_BYTES = 100_000
_CURE = "give a YAML file as camera_calibration writes it"


def read_camera_info(path: Path) -> Message:
    """The file as a checked stand-in for a `CameraInfo` message."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CameraError(f"over {MAX_BYTES // 1000} kB is too much for a calibration; {_CURE}")
        # OpenCV opens with a directive that is not YAML. BaseLoader passes over its tags.
        text = re.sub(r"\A%YAML:.*", "", path.read_text(encoding="utf-8-sig"))
        fields = yaml.load(text, yaml.BaseLoader)
        if not isinstance(fields, dict):
            raise CameraError(f"this is not a calibration; {_CURE}")
        info = _camera_info(fields)
        calibration_of(info)
    except (OSError, UnicodeError, yaml.YAMLError, RecursionError) as error:
        raise CameraError(f"cannot read {path} ({one_line(error)}); {_CURE}") from error
    except CameraError as error:
        raise CameraError(f"{path}: {error}") from error
    return info


def _camera_info(fields: dict[str, Any]) -> Message:
    region = fields.get("roi")
    region = region if isinstance(region, dict) else {}
    sides = ("x_offset", "y_offset", "width", "height")
    d = _numbers(fields, "distortion_coefficients")
    usual_model = "rational_polynomial" if len(d) > 5 else "plumb_bob"
    return SimpleNamespace(
        width=_whole_number(fields, "image_width"),
        height=_whole_number(fields, "image_height"),
        distortion_model=str(fields.get("distortion_model", usual_model)),
        d=d,
        k=_numbers(fields, "camera_matrix", 9, required=True),
        r=_numbers(fields, "rectification_matrix", 9),
        p=_numbers(fields, "projection_matrix", 12),
        binning_x=_whole_number(fields, "binning_x", "1"),
        binning_y=_whole_number(fields, "binning_y", "1"),
        roi=SimpleNamespace(**{side: _whole_number(region, side, "0") for side in sides}),
    )


def _whole_number(fields: dict[str, Any], key: str, default: str = "") -> int:
    text = fields.get(key, default)
    if not isinstance(text, str) or not re.fullmatch(r"\d{1,6}(\.0*)?", text):
        raise CameraError(f"{key} is missing or not a whole number; {_CURE}")
    return int(float(text))


def _numbers(
    fields: dict[str, Any], key: str, count: int = 0, required: bool = False
) -> list[float]:
    if key not in fields and not required:
        return [0.0] * count
    matrix = fields.get(key)
    items = matrix.get("data") if isinstance(matrix, dict) else matrix
    if not isinstance(items, list) or (count and len(items) != count):
        raise CameraError(f"{key} needs `data`, a list of {count or 'its'} numbers; {_CURE}")
    try:
        return [float(item) for item in items]
    except (TypeError, ValueError) as error:
        raise CameraError(f"{key} holds something other than numbers; {_CURE}") from error
