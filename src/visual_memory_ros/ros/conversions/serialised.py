"""A camera's messages from their bytes, as a bag's are read: the pixels are not copied."""

from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from visual_memory_ros.camera.decoding import Message
from visual_memory_ros.camera.errors import CameraError

_TYPES = get_typestore(Stores.ROS2_JAZZY)


def type_name(kind: Any) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def unpacked(serialised: bytes, kind: Any, topic: str) -> Message:
    try:
        return _TYPES.deserialize_cdr(memoryview(serialised), type_name(kind))
    except SerdeError as error:
        raise CameraError(f"{topic}: a message is damaged ({error}); check the driver") from error
