"""Carries a detection into the next frame by dense optical flow (Kroeger and others, 2016).

That costs a fifth of a close-up. It cannot outline what has newly come into view, so each step
softens the hypothesis, which leaves more to GLVQ, and says how much it failed to explain.
"""

from dataclasses import replace
from typing import NamedTuple, cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.attention.held.detection import Detection, crop_of
from visual_memory_ros.attention.patch import Patch, between, centre_of, square_at
from visual_memory_ros.attention.rectification import Rectifier, remap, size_of
from visual_memory_ros.morphology import coordinates, grow

SIDE = 64
"""Pixels of the window in which the flow is found."""
UNEXPLAINED = 20
"""Grey levels by which a pixel differs from the one that is said to have moved there."""
RIM = 2
"""Pixels around the object that must be explained too: another shape shows there."""
SOFTENING = 1.1
"""Pixels of the hypothesis by which it is blurred after a step of `BRISK` surprise, or more."""
BRISK = 0.06
LEAST_PIXELS = 12
_SIZE = (SIDE, SIDE)
_PLACES = np.dstack(np.meshgrid(*[np.arange(SIDE, dtype=np.float32)] * 2))


class Carried(NamedTuple):
    detection: Detection
    surprise: float
    """The share of the object and its rim that the previous frame does not explain."""


class Carrier:
    def __init__(self, eye: Rectifier) -> None:
        self._eye = eye
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)

    def carry(self, last: Detection, image: Pixels) -> Carried | None:
        """From the previous frame into `image`; None if nothing is left of the object."""
        box, crop = last.thing.box, crop_of(image, self._eye, last.thing.box)
        before, now = _reduced(last.crop), _reduced(crop)
        back = cast("Floats", self._flow.calc(_grey(now), _grey(before), cast("Floats", None)))
        sources = back + _PLACES
        covered = remap(cv2.resize(last.thing.values, _SIZE), sources) > 0.5
        if np.count_nonzero(covered) < LEAST_PIXELS:
            return None
        blue, green, red = cv2.split(cv2.absdiff(remap(before, sources), now))
        errors = cv2.max(cv2.max(blue, green), red)[grow(covered, RIM)]
        surprise = np.count_nonzero(errors > UNEXPLAINED) / len(errors)

        shift, zoom = _motion(back, covered)
        x, y = centre_of(box) + shift * box[2:] / SIDE
        window = square_at((x, y), max(box[2:]), self._eye.size)
        size = size_of(last.thing.values)
        flags, to_flow = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, between(window, size, box, _SIZE)
        sources = cv2.warpAffine(sources, to_flow[:2], size, None, flags, cv2.BORDER_REPLICATE)
        sources = cv2.transform(sources, between(box, _SIZE, box, size)[:2])
        softening = SOFTENING * min(0.2 + (surprise / BRISK) ** 0.5, 1)
        thing = cv2.GaussianBlur(remap(last.thing.values, sources), (5, 5), softening)
        if not thing.max() > 0.5:
            return None
        detection = replace(
            last,
            crop=crop if window == box else crop_of(image, self._eye, window),
            thing=Patch(cast("Floats", thing), window),
            person=remap(last.person, sources),
            distance=last.distance / zoom,
        )
        return Carried(detection, surprise)


def _motion(back: Floats, covered: Mask) -> tuple[Floats, float]:
    """How far the object has moved, and by what factor it has grown."""
    rows, columns = coordinates(covered)
    across, down = back[rows, columns].T
    shift = -np.array([across.mean(), down.mean()])
    # A turn changes the size along one axis, and coming nearer along both.
    slopes = [
        flow @ (offsets := places - places.mean()) / (offsets @ offsets + 1)
        for flow, places in ((across, columns), (down, rows))
    ]
    return shift, float(1 - np.median([*slopes, 0]))


def _reduced(image: Pixels) -> Pixels:
    twice = cv2.resize(image, (2 * SIDE, 2 * SIDE))
    return cast("Pixels", cv2.resize(twice, _SIZE))


def _grey(image: Pixels) -> Pixels:
    return cast("Pixels", cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
