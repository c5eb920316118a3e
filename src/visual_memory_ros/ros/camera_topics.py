"""The attention node's input from a driver's topics, and the advice when there is none."""

import os
import threading
import time
from collections import deque
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from rclpy import get_rmw_implementation_identifier
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from visual_memory_ros.bringup.node_parameters import CameraParameters
from visual_memory_ros.camera.calibration_file import read_camera_info
from visual_memory_ros.camera.pairing import FrameAssembler
from visual_memory_ros.camera.topics import (
    IMAGE_TYPES,
    INFO_ROLES,
    INFO_TYPE,
    CameraTopics,
    find_cameras,
    listing,
    usual_info_topic,
)
from visual_memory_ros.parameters import ParameterError
from visual_memory_ros.ros.frames.worker import FrameWorker
from visual_memory_ros.ros.middleware import discovery_advice, loss_advice
from visual_memory_ros.ros.runtime import StageNode
from visual_memory_ros.ros.subscriptions import AdaptiveSubscription

CHECK_SECONDS = 0.5
SILENCE = 2.0
"""Seconds without a frame after which something is wrong."""
LOSS_CHECKS, STAMP_CHECKS = 8, 4
TOLERATED_LOSS = 0.1
_RECTIFIED = {"by_name": None, "already": True, "not_yet": False}


class TopicCamera:
    """Hands each pair of messages to the worker, on whose thread they arrive, still undecoded."""

    def __init__(
        self, node: StageNode, parameters: CameraParameters, worker: FrameWorker[Any]
    ) -> None:
        self._node = node
        self._worker = worker
        self._assembling = threading.Lock()
        self._missed, self._checks = 0, count()
        self._about_stamps: str | None = None
        self._paused = False
        self._paired_at = time.monotonic() + SILENCE  # The driver has yet to be discovered.
        self._losses: deque[tuple[int, int]] = deque([(0, 0)], maxlen=LOSS_CHECKS)
        topics = _topics(node, parameters)
        self._assembler = FrameAssembler(
            topics, parameters.max_skew, _RECTIFIED[parameters.rectified]
        )
        roles = topics.roles()
        if parameters.calibration_file:
            del roles["info"]
            file = Path(parameters.calibration_file).expanduser()
            self._assembler.add("info", read_camera_info(file))
        self._inputs = {role: self._subscribe(role, topic) for role, topic in roles.items()}
        node.get_logger().info(f"{topics.kind} camera on {', '.join(roles.values())}")
        node.every(CHECK_SECONDS, self._check)

    def pause(self, paused: bool) -> None:
        """Paused, it does not even receive."""
        self._paused, self._paired_at = paused, time.monotonic()
        for subscription in self._inputs.values():
            subscription.close() if paused else subscription.refresh()
        for subject in ("camera", "transport", "stamps", "doubts"):
            self._node.health.report(subject, None)

    def _subscribe(self, role: str, topic: str) -> AdaptiveSubscription:
        subscribe = partial(AdaptiveSubscription, self._node, inbox=self._worker.inbox)
        receive = partial(self._receive, role)
        if role not in INFO_ROLES:
            return subscribe([topic], [CameraInfo], receive, rare=True)
        if topic.endswith(("/compressed", "/compressedDepth")):
            return subscribe([topic], [CompressedImage, Image], receive)
        compressed = f"{topic}/compressedDepth" if role == "depth" else f"{topic}/compressed"
        return subscribe([topic, compressed], [Image, CompressedImage], receive)

    def _receive(self, role: str, message: Any) -> bool:
        with self._assembling:
            pair = self._assembler.add(role, message, self._node.get_clock().now().nanoseconds)
        if pair is not None:
            self._paired_at = time.monotonic()
            self._worker.offer(pair)
        return pair is not None

    def _check(self) -> None:
        if self._paused:
            return
        for subscription in self._inputs.values():
            subscription.refresh()
        # While the worker is busy, images wait unseen.
        silent = (self._worker.busy_since or time.monotonic()) - self._paired_at > SILENCE
        with self._assembling:
            problems = {
                "camera": self._why_silent() if silent else None,
                "transport": self._losing_images(),
                "stamps": self._stamp_problem(),
                "doubts": "; ".join(self._assembler.doubts.lasting()),
            }
        for subject, problem in problems.items():
            self._node.health.report(subject, problem)

    def _stamp_problem(self) -> str | None:
        """It rests on several seconds of images, so it is not worked out at every check."""
        if next(self._checks) % STAMP_CHECKS == 0:
            self._about_stamps = self._assembler.stamp_problem()
        return self._about_stamps

    def _why_silent(self) -> str:
        assembler = self._assembler
        problems = assembler.problems() or [
            f"{assembler.topics.image} has stopped; check its driver"
        ]
        missing = assembler.missing()
        mute = [role for role in missing if role in INFO_ROLES and self._inputs[role].has_publisher]
        if mute:
            topic = getattr(assembler.topics, mute[0])
            problems.append(f"{topic} has a publisher: if it is sending, {_loss_advice()}")
        elif missing:
            problems.append(self._likely_topics())
        return "; ".join(problems)

    def _likely_topics(self) -> str:
        types = {
            topic: kinds[0]
            for topic, kinds in self._node.get_topic_names_and_types()
            if kinds[0] in (*IMAGE_TYPES, INFO_TYPE) and self._node.count_publishers(topic)
            if not topic.startswith(self._node.resolve_topic_name("overlay"))
        }
        settings = [_as_parameters(camera) for camera in find_cameras(types)]
        if settings:
            return f"likely settings: {' or '.join(settings)}"
        advice = discovery_advice(get_rmw_implementation_identifier(), os.environ)
        return listing(types) if types else f"no camera is publishing; {advice}"

    def _losing_images(self) -> str | None:
        images = [inlet for role, inlet in self._inputs.items() if role in INFO_ROLES]
        totals = sum(one.lost for one in images), sum(one.received for one in images)
        first = self._losses[0]
        self._losses.append(totals)
        missed = sum(one.lost + one.skipped for one in images) // len(images)
        self._node.health.count_drop(missed - self._missed)
        self._missed = missed
        lost, received = totals[0] - first[0], totals[1] - first[1]
        if lost < 10 or lost < TOLERATED_LOSS * (lost + received):
            return None
        topic = self._assembler.topics.image
        return f"images of {topic} go missing; unless the CPU is overloaded, {_loss_advice()}"


def _loss_advice() -> str:
    return loss_advice(get_rmw_implementation_identifier(), os.environ)


def _as_parameters(camera: CameraTopics) -> str:
    topics = (f"{role}_topic:={topic}" for role, topic in camera.roles().items())
    return f"camera:={camera.kind} {' '.join(topics)}"


def _topics(node: StageNode, parameters: CameraParameters) -> CameraTopics:
    roles = {"stereo": ("image", "right"), "rgbd": ("image", "depth"), "webcam": ("image",)}

    def resolved(role: str, default: str = "") -> str:
        name = getattr(parameters, f"{role}_topic") or default
        try:
            return str(node.resolve_topic_name(name))
        except (RuntimeError, ValueError) as error:
            raise ParameterError(
                f"a {parameters.camera} camera needs a topic's name in {role}_topic, not {name!r}"
            ) from error

    topics = {}
    for role in roles[parameters.camera]:
        topics[role] = resolved(role)
        topics[INFO_ROLES[role]] = resolved(INFO_ROLES[role], usual_info_topic(topics[role]))
    return CameraTopics(**topics)
