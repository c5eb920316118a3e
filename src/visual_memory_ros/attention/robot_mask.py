"""The mask that marks the robot's own body, such as a gripper, in its camera's image."""

from pathlib import Path

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, size_of
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.camera.calibration import same_shape


def read_robot_mask(file: str) -> Mask | None:
    """Bright, and not transparent, is the robot. None for an empty name."""
    if not file:
        return None
    path = Path(file).expanduser()
    stored = cv2.imread(str(path), cv2.IMREAD_UNCHANGED) if path.is_file() else None
    if stored is None:
        raise AttentionError(
            f"cannot read the robot mask {path}; give a PNG that is white on the robot's body"
        )
    planes = np.atleast_3d(stored)
    levels = planes[..., :3].max(axis=2)
    if planes.shape[2] == 4 and not planes[..., 3].all():
        levels = planes[..., 3]
    return marked(levels)


def marked(levels: np.ndarray) -> Mask:
    """Takes masks of 0 and 1 as well as those of 0 and 255 with JPEG's ripples."""
    mask = np.asarray(levels > levels.max() / 2)
    if mask.all():
        raise AttentionError("the robot mask covers the whole image; make all but the robot black")
    return mask


def rectified_robot_mask(mask: Mask | None, eye: Rectifier) -> Floats | None:
    """1 on the robot and a pixel around it, at the overview's size."""
    if mask is None:
        return None
    if not same_shape(size_of(mask), eye.size):
        raise AttentionError(
            "the robot mask is {}x{} but the image is {}x{}; draw it on one of the camera's "
            "images".format(*size_of(mask), *eye.size)
        )
    small = eye.overview(mask.view(np.uint8) * np.uint8(255))
    return np.asarray(cv2.dilate(small, np.ones((3, 3), np.uint8)) > 0, np.float32)
