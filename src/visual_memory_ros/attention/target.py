"""What attention sends on: whole images stop there."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels, size_of
from visual_memory_ros.attention.held.detection import Detection
from visual_memory_ros.attention.rectification import Pinhole


@dataclass(frozen=True)
class Target:
    """The tracked object in one frame."""

    track_id: int
    roi: tuple[int, int, int, int]
    """x, y, width and height in the rectified left image, always inside it."""
    position: tuple[float, float, float]
    """Metres in the camera's optical frame; NaN without depth."""
    bearing: tuple[float, float]
    """Radians right of and below the optical axis; known for every kind of camera."""
    crop: Pixels
    """Exactly the pixels of `roi`, resized."""
    hypothesis: Pixels
    """The probability of the object, from 0 to 255, at the size of `crop`."""
    person: Pixels
    """The same for a person, or the robot's own body."""
    held: bool = True
    """The hypothesis is then the network's; else it is the rough outline of a near thing."""
    confidence: float = 1.0
    """The hypothesis's, from 0 to 1."""
    in_doubt: bool = False
    """It looks unlike its track. The next frames tell whether it was swapped for another."""
    key_frame: bool = False
    """The network has run for it, so it is late already."""


@dataclass(frozen=True)
class AttendedFrame:
    """Attention's result for one frame."""

    stamp: int
    frame_id: str
    image_size: tuple[int, int]
    """Width and height of the rectified left image."""
    has_colour: bool
    target: Target | None
    hidden_track_id: int = 0
    """With no target, the track that is kept for an object which is only covered."""


def target_of(detection: Detection, lens: Pinhole, track_id: int, in_doubt: bool) -> Target:
    def levels(probability: Floats) -> Pixels:
        enlarged = cv2.resize(probability, size_of(detection.crop))
        return np.asarray(cv2.convertScaleAbs(enlarged, alpha=255), np.uint8)

    right, down = lens.ray(*detection.thing.centroid())
    z = detection.distance
    return Target(
        track_id=track_id,
        roi=detection.thing.box,
        position=(right * z, down * z, z),
        bearing=(math.atan(right), math.atan(down)),
        crop=detection.crop,
        hypothesis=levels(detection.thing.values),
        person=levels(detection.person),
        held=detection.held,
        confidence=detection.confidence,
        in_doubt=in_doubt,
    )


def in_image(mask: Mask, roi: tuple[int, int, int, int], size: tuple[int, int]) -> Mask:
    """A crop's mask at its place in the rectified left image."""
    x, y, width, height = roi
    whole = np.zeros(size[::-1], np.bool_)
    whole[y : y + height, x : x + width] = cv2.resize(mask * np.uint8(255), (width, height)) > 127
    return whole
