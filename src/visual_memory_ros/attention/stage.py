"""The attention stage: from a frame of any camera to the tracked object's crop."""

from dataclasses import dataclass

from visual_memory_ros.arrays import Mask, Pixels
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.focus import Focus
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.rectification import Rectifier, size_of
from visual_memory_ros.attention.sensing import Moment, Sensor, choose_sensor
from visual_memory_ros.attention.target import cut_target
from visual_memory_ros.attention.tracking import Tracker
from visual_memory_ros.camera.frame import Frame

__all__ = ["Attention", "AttentionParameters"]

MAX_GAP = 1.5
"""Seconds between frames beyond which the clock has jumped."""
MIN_SIDE = 16
MAX_ASPECT = 16
DEFAULTS = AttentionParameters()


@dataclass
class _Camera:
    """All that holds only as long as the camera's kind, size and calibration stay the same."""

    identity: object
    eye: Rectifier
    sensor: Sensor
    attended: Mask | None = None
    empty_view: Pixels | None = None


class Attention:
    """Finds the shown object in stereo, RGB-D or plain images, and gives each showing an id."""

    def __init__(self, parameters: AttentionParameters = DEFAULTS, first_track_id: int = 1) -> None:
        if parameters.min_distance >= parameters.max_distance:
            raise AttentionError("min_distance must be less than max_distance; change one of them")
        self._parameters = parameters
        self._tracker = Tracker(first_track_id)
        self._camera: _Camera | None = None
        self._stamp = 0

    def process(self, frame: Frame) -> Focus:
        camera = self._camera_of(frame)
        seconds = (frame.stamp - self._stamp) / 1e9
        self._stamp = frame.stamp
        if not 0 <= seconds <= MAX_GAP:
            self._tracker.end()
            seconds = 0.0
        overview = camera.eye.overview(frame.image)
        regions, depth = camera.sensor(Moment(frame, overview, seconds, camera.attended))
        if regions:
            track = self._tracker.follow(self._tracker.choose(regions), overview, frame.stamp)
            camera.attended = track.region.figure
            target = cut_target(track, camera.eye, frame.image, depth, camera.empty_view)
        else:
            self._tracker.miss(frame.stamp)
            camera.attended, camera.empty_view, target = None, frame.image, None
        return Focus(frame.stamp, frame.frame_id, camera.eye.size, frame.has_colour, target)

    def rectified(self, frame: Frame) -> Pixels:
        """The whole left image, in which a target's `roi` lies."""
        return self._camera_of(frame).eye.whole(frame.image)

    def _camera_of(self, frame: Frame) -> _Camera:
        size = size_of(frame.image)
        right = None if frame.right is None else (frame.right.shape, frame.right_calibration)
        identity = size, frame.calibration, right, frame.depth is None
        if self._camera is None or self._camera.identity != identity:
            if min(size) < max(MIN_SIDE, max(size) / MAX_ASPECT):
                raise AttentionError(
                    f"the image is {size[0]}x{size[1]}; send at least {MIN_SIDE} pixels a side, "
                    f"and no side over {MAX_ASPECT} times the other"
                )
            eye = Rectifier(frame.calibration, size)
            self._camera = _Camera(identity, eye, choose_sensor(frame, eye, self._parameters))
        return self._camera
