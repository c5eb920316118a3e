"""Finds what is shown to one camera: anew in key frames, and by optical flow between them."""

from typing import NamedTuple

import numpy as np

from visual_memory_ros.arrays import Box, Mask, Pixels, size_of
from visual_memory_ros.attention.chosen import ChosenThing
from visual_memory_ros.attention.depth.blobs import flat_blobs
from visual_memory_ros.attention.depth.depth_map import DepthMap
from visual_memory_ros.attention.depth.source import DepthSource
from visual_memory_ros.attention.held.detection import Detection, Detector, without_robot
from visual_memory_ros.attention.held.finder import HeldObjectFinder
from visual_memory_ros.attention.held.history import FrameHistory
from visual_memory_ros.attention.key_frames.carrying import Carrier
from visual_memory_ros.attention.key_frames.motion import Motion
from visual_memory_ros.attention.key_frames.schedule import PERIOD, KeyFrames
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.patch import Patch, between
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.attention.robot_mask import rectified_robot_mask
from visual_memory_ros.attention.unheld.entropy import textured
from visual_memory_ros.attention.unheld.finder import UnheldThingFinder, most_central, whole_people
from visual_memory_ros.camera.frame import Frame

GRADUAL, JUMPED = 7.0, 3.0
"""The odds against a swap where the flow has met no break, and where the whole view has jumped."""


class Sight(NamedTuple):
    detection: Detection | None
    is_key: bool = True
    excuse: float = 0.0
    """Odds against a swap, should its looks have changed."""


class Lookout:
    """Holds all that is true only as long as the camera and the parameters stay the same."""

    def __init__(self, eye: Rectifier, parameters: AttentionParameters) -> None:
        self.eye, self._method = eye, parameters.method
        self._whole = (0, 0, *eye.size)
        self.history = FrameHistory(eye.size)
        self._depth = DepthSource(eye, parameters.min_distance)
        self._held, self._unheld = HeldObjectFinder(parameters), UnheldThingFinder(parameters)
        self._motion = Motion()
        self._key_frames, self._carrier = KeyFrames(self._motion), Carrier(eye)
        self._previous: Detection | None = None
        self._insists = self._insisted = self._has_jumped = False

    def look(
        self,
        frame: Frame,
        seconds: float,
        tracked: Detection | None,
        chosen: ChosenThing | None,
        robot_mask: Mask | None,
    ) -> Sight:
        """`tracked` is where the present track's object was last seen."""
        robot = rectified_robot_mask(robot_mask, self.eye)
        body = None if robot is None else Patch(robot, self._whole)
        previous = self._previous = self._previous if tracked else None
        carried = previous and self._carrier.carry(previous, frame.image)
        self._motion.watch(frame.image, previous.thing.box if previous else None)
        if carried:
            due = self._key_frames.is_due_after(carried, seconds)
        else:
            due = self._key_frames.is_due(seconds, self._held.is_eager(seconds))
        detection = carried.detection if carried else None
        detection = detection and without_robot(detection, body)
        # The other methods, and a thing that was pointed out, learn from every frame.
        if due or self._insists or self._held.is_undecided or chosen or self._method != "auto":
            sight = self._key_frame(frame, seconds, detection, tracked, chosen, body)
        else:
            sight = Sight(detection, is_key=False)
        self._insisted, self._insists = self._insists, False
        self._previous = sight.detection
        if previous:
            self._has_jumped = self._motion.has_jumped
        return sight

    def insist(self) -> None:
        """Makes the next frame a key frame, and the first of such a run one with a search."""
        self._insists = True
        if not self._insisted:
            self._held.search_soon()

    def is_covered(self, last: Detection) -> bool:
        """If the arm went at a stroke with the object, what passes for a person is furniture."""
        return not self._has_jumped and self._held.is_beside_person(last)

    def _key_frame(
        self,
        frame: Frame,
        seconds: float,
        carried: Detection | None,
        tracked: Detection | None,
        chosen: ChosenThing | None,
        robot: Patch | None,
    ) -> Sight:
        detector = Detector(frame.image, self.eye, self.history, robot)
        self.history.add(detector.small, seconds, self._held.foreground())
        overview, detection = self.eye.overview(frame.image), None
        if carried and carried.held and not chosen and not self._held.is_search_due(seconds):
            self._add_depth(detector, frame, overview, carried.thing.box)
            detection = self._held.follow(detector, seconds, carried)
        detection = detection or self._search(
            detector, frame, overview, seconds, carried, tracked, chosen
        )
        agreement = carried.thing.overlap(detection.thing) if carried and detection else 0.0
        self._key_frames.take(seconds, agreement)
        previous = self._previous
        stays = bool(previous and detection and previous.thing.overlap(detection.thing) > 0)
        is_gradual = stays and not self._key_frames.is_break
        return Sight(detection, True, max(GRADUAL * is_gradual, JUMPED * self._motion.has_jumped))

    def _search(
        self,
        detector: Detector,
        frame: Frame,
        overview: Pixels,
        seconds: float,
        carried: Detection | None,
        tracked: Detection | None,
        chosen: ChosenThing | None,
    ) -> Detection | None:
        """Of the whole image. A thing that was just pointed out wins, and then a held one."""
        depth = self._add_depth(detector, frame, overview, None)
        if self._method == "entropy":
            held, blob = None, _textured_thing(overview, detector.robot)
        else:
            held = self._held.find(detector, seconds, carried)
            blob = self._unheld_thing(detector, overview, depth, held, tracked, seconds)
        outline = None if blob is None else Patch(blob.astype(np.float32), self._whole)
        if chosen:
            chosen.watch(seconds, held is not None)
        if chosen and not chosen.is_over:
            held, outline = None, chosen.follow(detector.small, seconds)
        return detector.unheld(outline) if outline else held

    def _add_depth(
        self, detector: Detector, frame: Frame, overview: Pixels, window: Box | None
    ) -> DepthMap | None:
        depth = self._depth.depth(frame, overview, window) if self._method == "auto" else None
        detector.metres = None if depth is None else Patch(depth.metres, self._whole)
        return depth

    def _unheld_thing(
        self,
        detector: Detector,
        overview: Pixels,
        depth: DepthMap | None,
        held: Detection | None,
        tracked: Detection | None,
        seconds: float,
    ) -> Mask | None:
        size, turn = size_of(overview), self.history.take_turn()
        if depth is None and self._method == "auto":
            return None
        assert self._held.people is not None
        if turn is not None:
            to_small = between(self._whole, size, self._whole, size_of(detector.small))
            turn = np.linalg.solve(to_small, turn @ to_small)
        people = whole_people(self._held.people.mask_within(self._whole, size))
        if detector.robot is not None:
            people = people | detector.robot.mask_within(self._whole, size)
        attended = held or tracked
        mask = attended.thing.mask_within(self._whole, size) if attended else None
        # What is new after a long stillness has only just come.
        elapsed = min(seconds - self._key_frames.taken_at, 3 * PERIOD)
        return self._unheld.find(overview, depth, elapsed, turn, people, mask, not held)


def _textured_thing(overview: Pixels, robot: Patch | None) -> Mask | None:
    blobs = flat_blobs(textured(overview))
    return most_central([one for one in blobs if not robot or robot.values[one].mean() < 0.5])
