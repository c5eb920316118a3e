"""Finds a held object in one frame: a search of the whole image, then a close-up of the place."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from visual_memory_ros.arrays import Box, Floats, Pixels, Size, size_of
from visual_memory_ros.attention.held.evidence import evidence_planes
from visual_memory_ros.attention.held.history import FrameHistory
from visual_memory_ros.attention.held.network import Segmentation, input_size, segment
from visual_memory_ros.attention.patch import Patch, centre_of, square_at
from visual_memory_ros.attention.rectification import Rectifier, resample
from visual_memory_ros.median import median
from visual_memory_ros.morphology import grow, label_parts

CROP = 192
"""The longer side of the crop that the later stages get."""
SEARCH_PIXELS = 256 * 192
CLOSE_UP_PIXELS = 160 * 160
FILL = 0.6
"""Of a close-up's side, the share that the object's longer side takes, as in training."""
MIN_WINDOW = 0.15
"""Of the image's longer side."""
CANDIDATE = 0.3
"""The probability from which a place in the search deserves a close-up."""
MIN_MASS = 6
"""The least sum of probabilities in such a place."""
HAND_SHARE = 0.03
"""Of a thing's area, the least that a hand which holds it covers beside it."""


@dataclass(frozen=True)
class Detection:
    """What one close-up shows."""

    crop: Pixels
    thing: Patch
    """The probability of the object, over the close-up's window; zero away from it."""
    person: Floats
    texture: Floats
    confidence: float
    """The overlap with the true mask that the probabilities themselves expect; 0 for no object."""
    distance: float
    """Metres; NaN without depth."""
    held: bool = True

    @cached_property
    def bounds(self) -> Box:
        return self.thing.bounds()

    @cached_property
    def has_hand(self) -> bool:
        """Whether a person touches it."""
        thing = self.thing.values > 0.5
        touching = grow(thing, 6) & (self.person > 0.7)
        return bool(np.count_nonzero(touching) > HAND_SHARE * np.count_nonzero(thing))


class Candidate(NamedTuple):
    place: Patch
    """The search's probabilities there, scaled to peak at 1."""
    mass: float
    """The sum of their squares, before scaling."""
    certainty: float
    """The mean of their highest third, before scaling."""


class Detector:
    """Looks at one frame, with the depth, the earlier frames and the robot's body where known."""

    def __init__(
        self,
        image: Pixels,
        eye: Rectifier,
        history: FrameHistory | None = None,
        robot: Patch | None = None,
    ) -> None:
        self._image, self._eye, self._history = image, eye, history
        self.whole: Box = (0, 0, *eye.size)
        self.small = eye.reduced(image, input_size(eye.size, SEARCH_PIXELS))
        self.metres: Patch | None = None
        """Depth, which may be set at any time, and need only cover what is looked at."""
        self.robot = robot

    @cached_property
    def search(self) -> Segmentation:
        return self._segment(self.small, self.whole, None)

    def candidates(self) -> list[Candidate]:
        """Places where the search sees a held object, the likeliest first."""
        thing = self.search.thing
        likely = thing > CANDIDATE
        # Fingers cut an object into pieces.
        count, labels = label_parts(grow(likely, 2))
        masses = np.bincount(labels[likely], thing[likely] ** 2, count)
        best = [n for n in np.argsort(-masses)[:3] if masses[n] > MIN_MASS / 2]
        candidates = []
        for part in best:
            place = thing * (labels == part)
            highest = np.sort(place[place > 0])[::-1]
            certainty = float(highest[: max(4, len(highest) // 3)].mean())
            scaled = Patch(place / highest[0], self.whole)
            candidates.append(Candidate(scaled, float(masses[part]), certainty))
        return candidates

    def window_for(self, bounds: Box) -> Box:
        side = max(max(bounds[2:]) / FILL, MIN_WINDOW * max(self._eye.size))
        return square_at(centre_of(bounds), side, self._eye.size)

    def close_up(self, window: Box, priors: list[Patch]) -> Detection:
        """`priors` are earlier guesses at the object, whose mean the network is told."""
        crop = crop_of(self._image, self._eye, window)
        size = input_size(window[2:], CLOSE_UP_PIXELS)
        half = size[0] // 2, size[1] // 2
        prior = np.mean([one.within(window, half) for one in priors], axis=0) if priors else None
        seen = self._segment(resample(crop, size), window, prior)
        thing = _main_object(seen.thing)
        sure = thing > 0.5
        confidence = thing[sure].sum() / (np.count_nonzero(sure) + thing[~sure].sum() + MIN_MASS)
        patch = Patch(thing, window)
        distance = self.distance_of(patch)
        return Detection(crop, patch, seen.person, seen.texture, float(confidence), distance)

    def framed(self, window: Box, priors: list[Patch]) -> Detection:
        """A close-up, taken again if the object turns out to fit its window badly."""
        first = self.close_up(window, priors)
        if first.confidence == 0:
            return first
        better = self.window_for(first.bounds)
        off_centre = np.abs(np.subtract(centre_of(better), centre_of(window))).max()
        if 0.55 < better[2] / window[2] < 1.3 and off_centre < 0.18 * window[2]:
            return first
        return self.close_up(better, [first.thing])

    def look_at(self, place: Patch) -> Detection:
        return self.framed(self.window_for(place.bounds()), [place])

    def unheld(self, outline: Patch) -> Detection:
        """The close-up of a thing that was found by other means, whose outline is rough."""
        window = self.window_for(outline.bounds())
        seen = self.close_up(window, [])
        thing = Patch(outline.within(window, size_of(seen.person)), window)
        person = np.zeros_like(seen.person)
        if self.robot is not None:
            person = self.robot.within(window, size_of(person))
        return Detection(
            seen.crop, thing, person, seen.texture, 1.0, self.distance_of(thing), False
        )

    def distance_of(self, thing: Patch) -> float:
        if self.metres is None:
            return float("nan")
        metres = self.metres.within(thing.box, size_of(thing.values), cv2.INTER_NEAREST)
        on_it = metres[thing.values > 0.5]
        known = on_it[on_it > 0]
        return float(median(known)) if len(known) > 0.15 * len(on_it) else float("nan")

    def _segment(self, image: Pixels, box: Box, prior: Floats | None) -> Segmentation:
        half: Size = image.shape[1] // 2, image.shape[0] // 2
        metres = self.metres.within(box, half, cv2.INTER_NEAREST) if self.metres else None
        frames = self._history.within(box, half) if self._history else None
        seen = segment(image, evidence_planes(half, metres, frames, prior))
        thing, person = _robot_as_person(seen.thing, seen.person, box, self.robot)
        return seen._replace(thing=thing, person=person)


def without_robot(detection: Detection, robot: Patch | None) -> Detection | None:
    """None if the robot's body covers all of the object."""
    if robot is None:
        return detection
    box = detection.thing.box
    thing, person = _robot_as_person(detection.thing.values, detection.person, box, robot)
    return replace(detection, thing=Patch(thing, box), person=person) if thing.max() > 0.5 else None


def _robot_as_person(
    thing: Floats, person: Floats, box: Box, robot: Patch | None
) -> tuple[Floats, Floats]:
    if robot is None:
        return thing, person
    body = robot.mask_within(box, size_of(thing))
    return thing * ~body, np.maximum(person, body)


def crop_of(image: Pixels, eye: Rectifier, window: Box) -> Pixels:
    scale = CROP / max(window[2:])
    size = max(8, round(window[2] * scale)), max(8, round(window[3] * scale))
    return eye.window(image, window, size)


def _main_object(probability: Floats) -> Floats:
    """Zero but for the largest object and the pieces near it."""
    likely = probability > 0.5
    count, labels = label_parts(grow(likely, 5))
    if count == 1:
        return np.zeros_like(probability)
    masses = np.bincount(labels[likely], minlength=count)
    return np.asarray(probability * (masses >= 0.3 * masses.max())[labels], np.float32)
