"""The camera's image with the region, the mask and the answer, made only while someone looks."""

import time
from collections import deque
from collections.abc import Callable

import cv2
import numpy as np
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

from visual_memory_ros.arrays import Mask, Pixels
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.camera.decoding import stamp_of
from visual_memory_ros.camera.frame import Frame
from visual_memory_ros.caption import draw_caption
from visual_memory_ros.features.view import resized
from visual_memory_ros.msg import Figure, Recognition, Target
from visual_memory_ros.ros.conversions.images import byte_field, image_message
from visual_memory_ros.ros.conversions.stage_messages import FIGURE
from visual_memory_ros.ros.frames.inbox import Inbox
from visual_memory_ros.ros.qos import NEWEST
from visual_memory_ros.ros.runtime import StageNode

PERIOD = 0.09
"""Seconds between overlays: about ten a second are enough to watch."""
WITHOUT_MASKS_AFTER = 1.0
KEPT_FRAMES = 15
MAX_WIDTH = 800
KNOWN, LEARNING, UNKNOWN = (90, 220, 90), (40, 170, 255), (255, 255, 255)


class Overlay:
    """Lives in the attention node, the only one with whole images, and hears the rest back."""

    def __init__(
        self, node: StageNode, stage: Attention, in_background: Callable[[Callable[[], None]], None]
    ) -> None:
        self._node = node
        self._stage = stage
        self._in_background = in_background
        self._raw = node.create_publisher(Image, "overlay", QoSProfile(depth=1))
        self._jpeg = node.create_publisher(CompressedImage, "overlay/compressed", 1)
        self._inbox = Inbox(node)
        self._subscriptions: list[Subscription] = []
        self._frames: deque[Frame] = deque(maxlen=KEPT_FRAMES)
        self._answer = Recognition()
        self._drawn_at = self._masked_at = 0.0
        node.every(0.5, self._follow_listeners)

    def add(self, frame: Frame, target: Target) -> None:
        """Called on the frame thread."""
        if not self._subscriptions:
            return
        self._frames.append(frame)
        now = time.monotonic()
        if now - self._drawn_at < PERIOD:
            return
        self._inbox.read()
        if now - self._masked_at > WITHOUT_MASKS_AFTER:
            self._drawn_at = now
            self._publish(frame, target, None)

    def _follow_listeners(self) -> None:
        wanted = self._raw.get_subscription_count() or self._jpeg.get_subscription_count()
        if wanted and not self._subscriptions:
            self._masked_at = time.monotonic()
            self._subscriptions = [
                self._inbox.create_subscription(kind, topic, callback, NEWEST)
                for kind, topic, callback in (
                    (Figure, "figure", self._take_figure),
                    (Recognition, "recognition", self._note),
                )
            ]
        elif not wanted:
            while self._subscriptions:
                self._inbox.destroy_subscription(self._subscriptions.pop())
            self._frames.clear()

    def _note(self, answer: Recognition, _: object) -> None:
        self._answer = answer

    def _take_figure(self, figure: Figure, _: object) -> None:
        stamp = stamp_of(figure.target)
        frame = next((frame for frame in self._frames.copy() if frame.stamp == stamp), None)
        if frame is None:
            return
        self._drawn_at = self._masked_at = time.monotonic()
        mask = FIGURE.read(figure).observation.mask
        self._in_background(lambda: self._publish(frame, figure.target, mask))

    def _publish(self, frame: Frame, target: Target, mask: Mask | None) -> None:
        whole = self._stage.rectified(frame)
        scale = min(1.0, MAX_WIDTH / whole.shape[1])
        picture = resized(whole, (round(whole.shape[1] * scale), round(whole.shape[0] * scale)))
        if target.track_id:
            answer = self._answer if self._answer.track_id == target.track_id else Recognition()
            roi = target.roi
            box = np.array([roi.x_offset, roi.y_offset, roi.width, roi.height]) * scale
            _draw(picture, box.astype(int).tolist(), mask, answer)
        if self._raw.get_subscription_count():
            self._raw.publish(image_message(picture, target.header))
        if self._jpeg.get_subscription_count():
            jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
            message = CompressedImage(header=target.header, format="bgr8; jpeg compressed bgr8")
            message.data = byte_field(jpeg.tobytes())
            self._jpeg.publish(message)


def _draw(picture: Pixels, box: list[int], mask: Mask | None, answer: Recognition) -> None:
    x, y, width, height = box
    words = ", ".join(filter(None, [answer.name, " ".join(answer.categories)]))
    colour = LEARNING if answer.lesson.lesson_id else KNOWN if words else UNKNOWN
    if mask is not None:
        figure = resized(mask * np.uint8(255), (width, height)) // 128
        outlines, _ = cv2.findContours(figure, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(picture, outlines, -1, colour, 2, cv2.LINE_AA, offset=(x, y))
    cv2.rectangle(picture, (x, y), (x + width - 1, y + height - 1), colour)
    if answer.track_id:
        draw_caption(picture, words or "unknown", (x, y), colour)
