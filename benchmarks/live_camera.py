"""A stereo camera in a process of its own. Its frames are rendered first, so it costs little."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from visual_memory_ros.arrays import Pixels
from visual_memory_ros.camera.frame import Calibration
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.room import furnished_room
from visual_memory_ros.simulation.scene import Scene, Setting, Showing
from visual_memory_ros.simulation.simulator import Simulator
from visual_memory_ros.simulation.things import solid

OBJECTS = 4
NOTHING, FULL_HD = OBJECTS, OBJECTS + 1
"""The clips are the objects' numbers and these two."""
CLIP_FRAMES = 60
RATE, FAST = 30.0, 120.0
"""Hz. The first object's clip has frames for the fast rate, so its speed is the same at any."""
FIRST_SEED = 4_000_000
_SCALE, _BAND = 3, 180
"""1080p is the picture enlarged, less a band above and below."""


class Camera:
    def __init__(self) -> None:
        processes = multiprocessing.get_context("spawn")
        self.clip, self.sent = processes.Value("i", NOTHING), processes.Value("i", 0)
        self.rate = processes.Value("d", RATE)


@contextmanager
def filming(bag: Path | None = None) -> Iterator[Camera]:
    """`bag` gets the first object's clip, as the camera sends it at 30 Hz."""
    camera = Camera()
    process = multiprocessing.get_context("spawn").Process(
        target=_film, args=(camera, bag), daemon=True
    )
    process.start()
    try:
        while not camera.sent.value and process.is_alive():
            time.sleep(0.1)
        yield camera
    finally:
        camera.rate.value = 0
        process.join()


def _film(camera: Camera, bag: Path | None) -> None:
    from visual_memory_ros.ros.connection import Connection
    from visual_memory_ros.ros.conversions.images import image_message
    from visual_memory_ros.ros.qos import FRAMES

    head = Head.random(np.random.default_rng(0))
    clips = [[tuple(map(image_message, pair)) for pair in clip] for clip in _clips(head)]
    if bag:
        _record(bag, head, clips)
    connection = Connection("/", None)
    publishers = {
        topic: connection.node.create_publisher(type(message), topic, FRAMES)
        for topic, message in _messages(head, clips, NOTHING, 0, 0)
    }
    due, place = time.monotonic(), 0.0
    parent = multiprocessing.parent_process()
    while (rate := camera.rate.value) and parent and parent.is_alive():
        number = camera.clip.value
        place += FAST / rate if number == 0 else 1
        frame = number, round(place), time.time_ns()
        for topic, message in _messages(head, clips, *frame):
            publishers[topic].publish(message)
        camera.sent.value += 1
        due = max(due + 1 / rate, time.monotonic())
        time.sleep(max(0.0, due - time.monotonic()))
    connection.close()


def _messages(
    head: Head, clips: list[Any], number: int, index: int, stamp: int
) -> Iterator[tuple[str, Any]]:
    """The topics and messages of one frame. A clip plays back and forth."""
    from visual_memory_ros.ros.conversions.images import camera_info_message, header_message

    clip = clips[number]
    left, right = clip[abs(index % (2 * len(clip) - 2) - len(clip) + 1)]
    for side, eye, image in (("left", head.left, left), ("right", head.right, right)):
        image.header = header_message(stamp, eye.frame_id)
        calibration = _enlarged(eye.calibration) if number == FULL_HD else eye.calibration
        yield f"/stereo/{side}/camera_info", camera_info_message(calibration, image.header)
        yield f"/stereo/{side}/image_raw", image


def _record(bag: Path, head: Head, clips: list[Any]) -> None:
    from rclpy.serialization import serialize_message
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    types = get_typestore(Stores.ROS2_JAZZY)
    with Writer(bag, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        connections = {
            topic: writer.add_connection(
                topic, f"sensor_msgs/msg/{type(message).__name__}", typestore=types
            )
            for topic, message in _messages(head, clips, 0, 0, 0)
        }
        for index in range(4 * CLIP_FRAMES):
            stamp = round(1e9 * (1 + index / RATE))
            for topic, message in _messages(head, clips, 0, round(index * FAST / RATE), stamp):
                writer.write(connections[topic], stamp, serialize_message(message))


def _clips(head: Head) -> Iterator[list[tuple[Pixels, ...]]]:
    simulator, setting = Simulator(head), Setting(furnished_room(0))
    showings = [Showing(setting, solid(FIRST_SEED + n), seed=n) for n in range(OBJECTS)]
    for showing, rate in zip(showings, [FAST] + [RATE] * (OBJECTS - 1), strict=True):
        times = np.arange(CLIP_FRAMES * rate / RATE) / rate
        yield [simulator.stereo(showing.at(float(time))) for time in times]
    yield [
        simulator.stereo(Scene(setting)) for _ in range(CLIP_FRAMES // 2)
    ]  # Each with new noise.
    yield [tuple(map(_full_hd, simulator.stereo(showings[0].at(n / 30)))) for n in range(10)]


def _full_hd(image: Pixels) -> Pixels:
    return cv2.resize(image, None, fx=_SCALE, fy=_SCALE)[_BAND:-_BAND]


def _enlarged(calibration: Calibration) -> Calibration:
    shift = (_SCALE - 1) / 2
    zoom = np.array([[_SCALE, 0, shift], [0, _SCALE, shift - _BAND], [0, 0, 1]])
    k, p = (tuple((zoom @ np.reshape(m, (3, -1))).ravel()) for m in (calibration.k, calibration.p))
    return replace(calibration, width=1920, height=1080, k=k, p=p)
