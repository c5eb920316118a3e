"""Arrays and stamps as ROS messages."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image, RegionOfInterest
from std_msgs.msg import Header

from visual_memory_ros.camera.frame import Calibration
from visual_memory_ros.memory.errors import ErrorCode, RefusalError

_ENCODINGS = {("B", (3,)): "bgr8", ("B", ()): "mono8", ("f", ()): "32FC1"}


def time_message(stamp: int) -> Time:
    seconds, nanoseconds = divmod(stamp, 1_000_000_000)
    return Time(sec=seconds, nanosec=nanoseconds)


def nanoseconds(time: Time) -> int:
    return int(time.sec * 1_000_000_000 + time.nanosec)


def header_message(stamp: int, frame_id: str) -> Header:
    return Header(stamp=time_message(stamp), frame_id=frame_id)


def image_message(pixels: NDArray[Any], header: Header | None = None) -> Image:
    message = Image() if header is None else Image(header=header)
    fill_image(message, pixels)
    return message


def fill_image(message: Image, pixels: NDArray[Any]) -> None:
    """An empty message, from BGR, grey, a boolean mask or float32."""
    pixels = np.ascontiguousarray(pixels)
    if pixels.dtype == np.bool_:
        pixels = pixels * np.uint8(255)
    encoding = _ENCODINGS.get((pixels.dtype.char, pixels.shape[2:]))
    if encoding is None or pixels.ndim < 2:
        raise RefusalError(
            ErrorCode.BAD_IMAGE,
            f"the image is {pixels.dtype} of shape {pixels.shape}; pass uint8 in BGR order",
        )
    message.height, message.width = pixels.shape[:2]
    message.encoding, message.step = encoding, pixels[:1].nbytes
    message.data.frombytes(pixels.reshape(-1).view(np.uint8))  # Assigning would copy twice.


def roi_message(box: Sequence[int]) -> RegionOfInterest:
    x, y, width, height = map(int, box)
    return RegionOfInterest(x_offset=x, y_offset=y, width=width, height=height)


def box_of(roi: RegionOfInterest) -> tuple[int, int, int, int]:
    return roi.x_offset, roi.y_offset, roi.width, roi.height


def camera_info_message(calibration: Calibration, header: Header) -> CameraInfo:
    return CameraInfo(
        header=header,
        width=calibration.width,
        height=calibration.height,
        distortion_model=calibration.distortion_model,
        d=calibration.d,
        k=calibration.k,
        r=calibration.r,
        p=calibration.p,
    )


def byte_field(data: bytes) -> "array[int]":
    """For a `uint8[]`, which would check anything else item by item."""
    return array("B", data)


def vector_field(vector: NDArray[Any]) -> "array[float]":
    return array("f", vector.astype(np.float32, copy=False).tobytes())
