"""`CameraInfo` to the calibration of the image that actually arrives."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from math import isclose, isfinite, log

import numpy as np

from visual_memory_ros.arrays import Box
from visual_memory_ros.camera.decoding import Message
from visual_memory_ros.camera.errors import CameraError
from visual_memory_ros.camera.frame import Calibration

Warn = Callable[[str], None]
"""Takes a one-line remark on input that can still be used. It may hear the same one often."""

IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
_MOST_COEFFICIENTS = {"plumb_bob": 14, "rational_polynomial": 14, "equidistant": 4}
_CURE = "calibrate it with `ros2 run camera_calibration cameracalibrator`"
_OFF_CENTRE = 0.15
"""Of the image's size. No lens is so far off along both axes."""
_USUAL_SCALES = (1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 2, 2, 5 / 2, 3, 4, 5, 6, 8)
_FOCAL_LENGTHS = (0.1, 100)
"""In the image's longer sides: from a view of 157 degrees to one of half a degree."""


def calibration_of(
    info: Message, rectified: bool = False, warn: Warn = lambda _: None
) -> Calibration:
    """Checks a `CameraInfo`, and applies its region of interest and its binning.

    With `rectified`, the images have been through the rectification that `info` describes, so
    the result describes an ideal camera. `d` always has a length that OpenCV accepts.
    """
    names = "dkrp" if hasattr(info, "k") else "DKRP"  # ROS 1 has capitals.
    d, k, r, p = (tuple(np.asarray(getattr(info, name), float).tolist()) for name in names)
    given = Calibration(int(info.width), int(info.height), info.distortion_model, d, k, r, p)
    roi = info.roi
    region = int(roi.x_offset), int(roi.y_offset), int(roi.width), int(roi.height)
    calibration, remarks = _checked(
        given, region, (int(info.binning_x), int(info.binning_y)), rectified
    )
    for remark in remarks:
        warn(remark)
    return calibration


@lru_cache(maxsize=8)  # A camera sends the same one with every image.
def _checked(
    info: Calibration, region: Box, binning: tuple[int, int], rectified: bool
) -> tuple[Calibration, list[str]]:
    d, k, r, p = info.d, info.k, info.r, info.p
    if not all(map(isfinite, d + k + r + p)):
        raise CameraError(f"camera not calibrated: its matrices hold NaN or infinity; {_CURE}")
    if rectified and p[0] > 0:
        k = p[0:3] + p[4:7] + p[8:11]
    if not any(p):  # Some drivers of single cameras fill in K alone.
        p = (*k[0:3], 0.0, *k[3:6], 0.0, *k[6:9], 0.0)
    if min(k[0], k[4], p[0], p[5], info.width, info.height) <= 0:
        raise CameraError(f"camera not calibrated: its focal length or size is zero; {_CURE}")
    model, d = _distortion(info.distortion_model, d) if not rectified else _distortion("", ())
    r = r if any(r) and not rectified else IDENTITY
    remarks: list[str] = []
    whole = _centred(Calibration(info.width, info.height, model, d, k, r, p), remarks.append)
    if not _FOCAL_LENGTHS[0] < whole.k[0] / max(whole.width, whole.height) < _FOCAL_LENGTHS[1]:
        raise CameraError(
            f"camera not calibrated: a focal length of {k[0]:g} pixels cannot be that of a "
            f"{whole.width}x{whole.height} image; {_CURE}"
        )

    width, height = region[2] or whole.width, region[3] or whole.height
    across, down = (max(factor, 1) for factor in binning)
    size = max(width // across, 1), max(height // down, 1)
    return _resampled(whole, size, (1 / across, 1 / down), region[:2]), remarks


def fitted(calibration: Calibration, size: tuple[int, int], warn: Warn) -> Calibration:
    """The calibration for images of `size` (width, height), if they can be its images scaled."""
    own = calibration.width, calibration.height
    if own == size:
        return calibration
    sizes = f"the calibration is for {own[0]}x{own[1]} but the images are {size[0]}x{size[1]}"
    if not same_shape(own, size):
        raise CameraError(f"{sizes}; calibrate the camera at the resolution in use")
    warn(f"{sizes}, so it was scaled; that is wrong if the camera crops instead")
    return _resampled(calibration, size, (size[0] / own[0], size[1] / own[1]))


def same_shape(size: tuple[int, int], other: tuple[int, int]) -> bool:
    return isclose(size[0] * other[1], size[1] * other[0], rel_tol=0.015)


def same_view(one: Calibration, other: Calibration) -> bool:
    """Whether two cameras, whatever their resolutions, see a ray at the same place."""

    def views(c: Calibration) -> list[tuple[float, ...]]:
        lenses = (c.k[0], c.k[2], c.k[4], c.k[5]), (c.p[0], c.p[2], c.p[5], c.p[6])
        return [
            (fx / c.width, cx / c.width, fy / c.height, cy / c.height) for fx, cx, fy, cy in lenses
        ]

    return any(
        all(isclose(a, b, abs_tol=0.015) for a, b in zip(view, other_view, strict=True))
        for view in views(one)
        for other_view in views(other)
    )


def _centred(calibration: Calibration, warn: Warn) -> Calibration:
    """Mends matrices that were made for another size than the stated one, as Gazebo's may be."""
    size = calibration.width, calibration.height
    matrices = {"k": calibration.k, "p": calibration.p}
    remarks = []
    for name, matrix in matrices.items():
        cx, cy = matrix[2], matrix[len(matrix) // 3 + 2]
        across, down = (cx + 0.5) / size[0], (cy + 0.5) / size[1]
        if min(abs(across - 0.5), abs(down - 0.5)) < _OFF_CENTRE:
            continue
        fault = (
            f"the calibration's principal point ({cx:.0f}, {cy:.0f}) is far from the centre of "
            f"its {size[0]}x{size[1]} image"
        )
        if min(across, down) > 0 and isclose(across, down, rel_tol=0.15):
            scale = min(_USUAL_SCALES, key=lambda one: abs(log(one * (across + down))))
            matrices[name] = getattr(_resampled(calibration, size, (scale, scale)), name)
            remark = f"so it was taken to be for another size, and scaled by {scale:.3g}"
        else:
            remark = "so distances and directions are wrong unless the image is cropped"
        remarks.append(f"{fault}, {remark}; correct the CameraInfo")
    if remarks:
        warn(remarks[0])
    return replace(calibration, k=matrices["k"], p=matrices["p"])


def _distortion(model: str, d: tuple[float, ...]) -> tuple[str, tuple[float, ...]]:
    model = "equidistant" if model == "fisheye" else model
    if model not in _MOST_COEFFICIENTS and not any(d):
        return "plumb_bob", (0.0,) * 5
    if model not in _MOST_COEFFICIENTS or any(d[_MOST_COEFFICIENTS[model] :]):
        raise CameraError(
            f"the distortion model {model[:40]!r} with {len(d)} coefficients is not supported; "
            "calibrate with plumb_bob, rational_polynomial or equidistant, or use rectified images"
        )
    lengths = (4,) if model == "equidistant" else (5, 8, 12, 14)
    length = next((n for n in lengths if n >= len(d)), lengths[-1])
    return model, (d + (0.0,) * length)[:length]


def _resampled(
    calibration: Calibration,
    size: tuple[int, int],
    scale: tuple[float, float],
    corner: tuple[int, int] = (0, 0),
) -> Calibration:
    """For the image cut at `corner` and then scaled. Pixel centres lie on whole numbers."""

    def moved(matrix: tuple[float, ...]) -> tuple[float, ...]:
        columns = len(matrix) // 3
        values = list(matrix)
        for axis in (0, 1):
            for column in range(columns):
                values[axis * columns + column] *= scale[axis]
            values[axis * columns + 2] += (0.5 - corner[axis]) * scale[axis] - 0.5
        return tuple(values)

    k, p = moved(calibration.k), moved(calibration.p)
    return replace(calibration, width=size[0], height=size[1], k=k, p=p)
