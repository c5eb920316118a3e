"""The attention stage: from a frame of any camera to the tracked object's crop."""

import math

import numpy as np

from visual_memory_ros.arrays import Pixels
from visual_memory_ros.attention.backdrop import sharpen
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.focus import Focus, Target
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.rectification import Box, Rectifier, size_of
from visual_memory_ros.attention.sensing import Sensor, choose_sensor
from visual_memory_ros.attention.tracking import Track, Tracker
from visual_memory_ros.camera.frame import Frame

__all__ = ["Attention", "AttentionParameters"]

CROP = 192
MARGIN = 0.045
"""Metres around the object in its region: enough to see ground, and the wrist."""
MIN_REGION = 0.22
MAX_GAP = 1.5
"""Seconds between frames beyond which the clock has jumped."""
MIN_SIDE = 16
DEFAULTS = AttentionParameters()


class Attention:
    """Finds the shown object in stereo, RGB-D or plain images, and gives each showing an id."""

    def __init__(self, parameters: AttentionParameters = DEFAULTS, first_track_id: int = 1) -> None:
        if parameters.min_distance >= parameters.max_distance:
            raise AttentionError("min_distance must be less than max_distance")
        self._parameters = parameters
        self._tracker = Tracker(first_track_id)
        self._setup: tuple[object, Rectifier, Sensor] | None = None
        self._stamp = 0
        self._empty: Pixels | None = None

    def process(self, frame: Frame) -> Focus:
        eye, sensor = self._camera(frame)
        seconds = (frame.stamp - self._stamp) / 1e9
        self._stamp = frame.stamp
        if not 0 <= seconds <= MAX_GAP:
            self._tracker.end()
        overview = eye.overview(frame.image)
        regions = sensor.regions(frame, overview, min(abs(seconds), MAX_GAP))
        target = None
        if regions:
            track = self._tracker.follow(self._tracker.choose(regions), overview, frame.stamp)
            target = _target(frame, track, eye, sensor, self._empty)
        else:
            self._tracker.miss(frame.stamp)
            self._empty = frame.image.copy()
        return Focus(frame.stamp, frame.frame_id, eye.size, frame.has_colour, target)

    def rectified(self, frame: Frame) -> Pixels:
        """The whole left image, in which a target's `roi` lies."""
        return self._camera(frame)[0].whole(frame.image)

    def _camera(self, frame: Frame) -> tuple[Rectifier, Sensor]:
        """Starts afresh when the camera's kind, size or calibration changes."""
        size = size_of(frame.image)
        right = None if frame.right is None else (frame.right.shape, frame.right_calibration)
        camera = size, frame.calibration, right, frame.depth is None
        if self._setup is None or self._setup[0] != camera:
            if min(size) < MIN_SIDE:
                raise AttentionError(
                    f"the image is {size[0]}x{size[1]}; send at least {MIN_SIDE} pixels a side"
                )
            eye = Rectifier(frame.calibration, size)
            self._empty = None
            self._setup = camera, eye, choose_sensor(frame, eye, self._parameters)
        return self._setup[1:]


def _target(
    frame: Frame, track: Track, eye: Rectifier, sensor: Sensor, empty: Pixels | None
) -> Target:
    region, lens = track.region, eye.overview_pinhole
    roi = _roi(
        *lens.ray(*region.centre),
        max(track.size / lens.fx + 2 * MARGIN, MIN_REGION) / region.distance,
        eye,
    )
    scale = CROP / max(roi[2:])
    crop = eye.window(frame.image, roi, (round(roi[2] * scale), round(roi[3] * scale)))
    hypothesis, relief = sensor.detail(frame, region, roi, crop)
    if empty is not None:
        hypothesis = sharpen(hypothesis, crop, eye.window(empty, roi, size_of(crop)))
    right, down = lens.ray(*region.middle)
    z = region.distance if sensor.has_depth else math.nan
    return Target(
        track_id=track.id,
        roi=roi,
        position=(right * z, down * z, z),
        bearing=(math.atan(right), math.atan(down)),
        crop=crop,
        hypothesis=hypothesis,
        relief=relief,
    )


def _roi(right: float, down: float, side: float, eye: Rectifier) -> Box:
    """A square of `side` around a ray, all as tangents, moved or cut to lie inside the image."""
    lens = eye.pinhole
    pixels = max(MIN_SIDE, round(side * lens.fx))
    width, height = min(pixels, eye.size[0]), min(pixels, eye.size[1])
    x = np.clip(round(lens.cx + right * lens.fx - width / 2), 0, eye.size[0] - width)
    y = np.clip(round(lens.cy + down * lens.fy - height / 2), 0, eye.size[1] - height)
    return int(x), int(y), width, height
