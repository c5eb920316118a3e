"""Takes the hand and the room out of a single photo of a held thing."""

import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels, size_of
from visual_memory_ros.attention.held.detection import Detector
from visual_memory_ros.attention.held.finder import FOUND
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.attention.target import in_image, target_of
from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.features.view import check_image
from visual_memory_ros.segregation.stage import Segregation

MIN_SIDE = 40
"""Pixels, below which a photo is too small to judge."""
CERTAIN = 0.8
"""The search's certainty from which a single picture shows a held thing."""
PERSON_SHARE = 0.07
"""Of a photo's middle, the least that a person must fill to be what it shows."""


class EmptyHandError(VisualMemoryError):
    """A photo of a person, or a hand, and no held thing."""


def held_object(bgr: Pixels) -> Mask | None:
    """The mask of the thing that a hand holds in a photo; None for a photo of anything else.

    Raises `EmptyHandError` if it shows a hand or a person with nothing held.
    """
    check_image(bgr)
    size = size_of(bgr)
    if min(size) < MIN_SIDE:
        return None
    eye = Rectifier(None, size)
    detector = Detector(bgr, eye)
    candidates = detector.candidates()
    found = [detector.look_at(one.place) for one in candidates if one.certainty > CERTAIN]
    best = max(found, key=lambda one: one.confidence * one.thing.area() ** 0.25, default=None)
    if best and best.confidence >= FOUND and best.has_hand:
        target = target_of(best, eye.pinhole, track_id=1, in_doubt=False)
        return in_image(Segregation().process(target).mask, target.roi, size)
    person = detector.search.person
    if detector.search.thing.sum() < 0.2 * person.sum() and _is_mainly_person(person):
        raise EmptyHandError("it shows an empty hand, or a person who holds nothing")
    return None


def _is_mainly_person(probability: Floats) -> bool:
    """A doll or a sausage may pass for a person, but not surely, and no arm leads to the edge."""
    sure = probability > 0.85
    height, width = sure.shape
    middle = sure[height // 4 : -height // 4, width // 4 : -width // 4]
    at_edge = np.count_nonzero(sure) > np.count_nonzero(sure[2:-2, 2:-2])
    return bool(at_edge and middle.mean() > PERSON_SHARE and sure.sum() > 0.6 * probability.sum())
