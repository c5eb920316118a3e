"""Carries a detection into the next frame by dense optical flow (Kroeger and others, 2016).

That costs a fifth of a close-up. It cannot outline what has newly come into view, so each step
softens the hypothesis, which leaves more to GLVQ, and says how much it failed to explain.
"""

from dataclasses import replace
from functools import cache
from typing import NamedTuple, cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels, Size, size_of
from visual_memory_ros.attention.held.detection import Detection, crop_of
from visual_memory_ros.attention.patch import Patch, centre_of, square_at
from visual_memory_ros.attention.rectification import Rectifier, remap
from visual_memory_ros.morphology import grow

SIDE = 64
"""Pixels of the window in which the flow is found."""
UNEXPLAINED = 20
"""Grey levels by which a pixel differs from the one that is said to have moved there."""
RIM = 2
"""Pixels around the object that must be explained too: another shape shows there."""
SOFTENING = 1.1
"""Pixels of the hypothesis by which it is blurred after a step of `BRISK` surprise, or more."""
BRISK = 0.06
GONE = 0.6
"""The surprise from which the object is no longer there."""
LEAST_PIXELS = 12
_SIZE = (SIDE, SIDE)


class Carried(NamedTuple):
    detection: Detection | None
    """None if the object is no longer there."""
    surprise: float
    """The share of the object and its rim that the previous frame does not explain."""
    residual: float
    """The mean grey levels by which they differ from it."""


class Carrier:
    def __init__(self, eye: Rectifier) -> None:
        self._eye = eye
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)
        self._crop: Pixels | None = None
        self._reduced: Pixels

    def carry(self, last: Detection, image: Pixels) -> Carried:
        """From the previous frame into `image`."""
        window = square_at(centre_of(last.bounds), max(last.thing.box[2:]), self._eye.size)
        crop = crop_of(image, self._eye, window)
        before = self._reduced if last.crop is self._crop else _reduced(last.crop)
        self._crop, self._reduced = crop, (now := _reduced(crop))
        back = cast("Floats", self._flow.calc(_grey(now), _grey(before), cast("Floats", None)))
        sources = back + _places(_SIZE)
        covered = remap(cv2.resize(last.thing.values, _SIZE), sources) > 0.5
        if np.count_nonzero(covered) < LEAST_PIXELS:
            return Carried(None, 1.0, 255.0)
        blue, green, red = cv2.split(cv2.absdiff(remap(before, sources), now))
        errors = cv2.max(cv2.max(blue, green), red)[grow(covered, RIM)]
        surprise = np.count_nonzero(errors > UNEXPLAINED) / len(errors)
        lost = Carried(None, surprise, float(errors.mean()))
        if surprise >= GONE:
            return lost

        size = size_of(last.thing.values)
        scaled = cv2.transform(back, np.diag(size) / SIDE)
        sources = cast("Floats", cv2.resize(scaled, size)) + _places(size)
        softening = SOFTENING * min(0.2 + (surprise / BRISK) ** 0.5, 1)
        thing = cv2.GaussianBlur(remap(last.thing.values, sources), (5, 5), softening)
        if not thing.max() > 0.5:
            return lost
        detection = replace(
            last,
            crop=crop,
            thing=Patch(cast("Floats", thing), window),
            person=remap(last.person, sources),
            distance=last.distance / _zoom(back, covered) if last.distance > 0 else last.distance,
        )
        return lost._replace(detection=detection)


def _zoom(back: Floats, covered: Mask) -> float:
    """By what factor the object has grown. A turn changes its size along one axis only."""
    inside, places = covered.view(np.uint8), _places(_SIZE)
    centre, deviations = (one.ravel() for one in cv2.meanStdDev(places, mask=inside))
    drift, moments = (np.array(cv2.mean(flow, inside)[:2]) for flow in (back, back * places))
    slopes = (moments - drift * centre) / (deviations**2 + 0.1)
    return float(1 - sorted([*slopes, 0])[1])


@cache
def _places(size: Size) -> Floats:
    """(height, width, 2): each pixel's own column and row."""
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))


def _reduced(image: Pixels) -> Pixels:
    twice = cv2.resize(image, (2 * SIDE, 2 * SIDE))
    return cast("Pixels", cv2.resize(twice, _SIZE))


def _grey(image: Pixels) -> Pixels:
    return cast("Pixels", cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
