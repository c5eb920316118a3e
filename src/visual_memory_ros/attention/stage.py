"""The attention stage: from a frame of any camera to the tracked object's crop."""

from dataclasses import replace

from visual_memory_ros.arrays import Mask, Pixels, size_of
from visual_memory_ros.attention.chosen import ChosenThing
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.lookout import Lookout
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.attention.robot_mask import read_robot_mask
from visual_memory_ros.attention.target import AttendedFrame, target_of
from visual_memory_ros.attention.tracking import Tracker
from visual_memory_ros.camera.frame import Frame

__all__ = ["Attention", "AttentionParameters"]

MAX_GAP = 1.5
"""Seconds between frames beyond which the clock has jumped."""
MIN_SIDE = 16
MAX_ASPECT = 16
DEFAULTS = AttentionParameters()


class Attention:
    """Finds the shown object in stereo, RGB-D or plain images, and gives each showing an id."""

    def __init__(self, parameters: AttentionParameters = DEFAULTS, first_track_id: int = 1) -> None:
        self.retune(parameters)
        self._tracker = Tracker(first_track_id)
        self._lookout: Lookout | None = None
        self._camera: object = None
        self._stamp = 0
        self._seconds = 0.0
        self.robot_mask: Mask | None = read_robot_mask(parameters.robot_mask_file)
        """Set where the camera sees the robot's own body, in the image as it arrives."""
        self.chosen: ChosenThing | None = None
        """A thing that was pointed out. Any thread may set it; it is None once that is over."""

    def retune(self, parameters: AttentionParameters) -> None:
        """From the next frame on. Any thread may call it."""
        if parameters.min_distance >= parameters.max_distance:
            raise AttentionError("min_distance must be less than max_distance; change one of them")
        self._parameters = parameters

    def process(self, frame: Frame) -> AttendedFrame:
        elapsed, self._stamp = (frame.stamp - self._stamp) / 1e9, frame.stamp
        lookout = self._lookout_for(frame)
        if not 0 <= elapsed <= MAX_GAP:
            self._tracker.end()
            lookout.insist()
            elapsed = MAX_GAP  # Long enough for all that was followed to be forgotten.
        self._seconds += elapsed
        last, chosen = self._tracker.last, self.chosen
        sight = lookout.look(frame, self._seconds, last, chosen, self.robot_mask)
        if chosen and chosen.is_over:
            chosen = self.chosen = last = None
            self._tracker.end()
        elif chosen and not chosen.track_id:
            self._tracker.end()
        target, hidden = None, 0
        if sight.detection:
            seconds, gains = self._seconds, lookout.history.gains
            if sight.is_key:
                assignment = self._tracker.follow(sight.detection, seconds, gains, sight.excuse)
            else:
                assignment = self._tracker.carry(sight.detection, seconds)
            if assignment.in_doubt:
                lookout.insist()
            if chosen and not chosen.track_id:
                chosen.track_id = assignment.track_id
            target = target_of(sight.detection, lookout.eye.pinhole, *assignment)
            target = replace(target, key_frame=sight.is_key)
        elif last:
            hidden = self._tracker.miss(self._seconds, lookout.is_covered(last))
        size = lookout.eye.size
        return AttendedFrame(frame.stamp, frame.frame_id, size, frame.has_colour, target, hidden)

    def rectified(self, frame: Frame) -> Pixels:
        """The whole left image, in which a target's `roi` lies."""
        return self._lookout_for(frame).eye.whole(frame.image)

    def _lookout_for(self, frame: Frame) -> Lookout:
        size = size_of(frame.image)
        camera = size, frame.calibration, frame.right_calibration, frame.kind, self._parameters
        if self._lookout is None or self._camera != camera:
            if min(size) < max(MIN_SIDE, max(size) / MAX_ASPECT):
                raise AttentionError(
                    f"the image is {size[0]}x{size[1]}; send at least {MIN_SIDE} pixels a side, "
                    f"and no side over {MAX_ASPECT} times the other"
                )
            self._lookout = Lookout(Rectifier(frame.calibration, size), self._parameters)
            self._camera = camera
        return self._lookout
