"""Camera messages in the forms that drivers send, and bags of them. The tests use these too."""

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
FRAME = "camera"


def message(kind, *values, **fields):
    return STORE.types[kind](*values, **fields)


def header(stamp=1, frame=FRAME):
    time = message("builtin_interfaces/msg/Time", *divmod(stamp, 10**9))
    return message("std_msgs/msg/Header", time, frame)


def raw(pixels, encoding, stamp=1, padding=0, big_endian=False, frame=FRAME):
    height, width = pixels.shape[:2]
    ordered = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(
        ordered.reshape(height, -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=0xAB
    )
    fields = height, width, encoding, int(big_endian), rows.shape[1], rows.ravel()
    return message("sensor_msgs/msg/Image", header(stamp, frame), *fields)


def compressed(data, form, stamp=1):
    data = np.frombuffer(bytes(data), np.uint8)
    return message("sensor_msgs/msg/CompressedImage", header(stamp), form, data)


def jpeg(bgr, stamp=1):
    data = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 95])[1]
    return compressed(data, "bgr8; jpeg compressed bgr8", stamp)


def garbled_png(bgr, stamp=1):
    """Whole, by its header and its end."""
    data = cv2.imencode(".png", bgr)[1].ravel()
    data[60:100] = 0
    return compressed(data, "bgr8; png compressed bgr8", stamp)


def mosaic(bgr, pattern):
    """`pattern` names the colours of the top left two by two pixels, row by row."""
    plane = np.empty(bgr.shape[:2], bgr.dtype)
    for place, colour in enumerate(pattern):
        cells = np.s_[place // 2 :: 2, place % 2 :: 2]
        plane[cells] = bgr[cells][..., "bgr".index(colour)]
    return plane


def camera_info(calibration, stamp=1, binning=0, roi=(0, 0, 0, 0)):
    """`roi` is x, y, width and height."""
    region = message("sensor_msgs/msg/RegionOfInterest", *roi[:2], roi[3], roi[2], False)
    return message(
        "sensor_msgs/msg/CameraInfo",
        header(stamp),
        calibration.height,
        calibration.width,
        calibration.distortion_model,
        *(np.array(getattr(calibration, name), float) for name in "dkrp"),
        binning,
        binning,
        region,
    )


def write_bag(path, entries, storage=StoragePlugin.MCAP, compression=None):
    """`entries` are (topic, time of recording, message)."""
    writer = Writer(path, version=8, storage_plugin=storage)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, time, item in entries:
            kind = item.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(connections[topic], time, STORE.serialize_cdr(item, kind))
    return path
