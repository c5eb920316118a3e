"""Checks a camera's depth against the one thing of known scale in view: what a hand can hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from visual_memory_ros.arrays import size_of
from visual_memory_ros.attention.depth.source import DepthSource
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.attention.target import in_image
from visual_memory_ros.camera.frame import Frame
from visual_memory_ros.camera.plausibility import UNITS

HELD_SIZES = (0.025, 0.8)
"""Metres."""
SIGHTINGS = 3
"""Frames with an object, of which fewer are a flicker."""
_BASELINE = "check the baseline: P[3] of the right CameraInfo is -fx times it, in metres"


def why_unseen(frames: Sequence[Frame], parameters: AttentionParameters) -> str:
    """For frames with depth in which no object was found: why, if their images alone show one.

    Raises `AttentionError` if the depth cannot be right.
    """
    measured = np.array(list(_held_things(frames, parameters)))
    if len(measured) < SIGHTINGS:
        return ""
    distance, size = np.median(measured, axis=0)
    seen = f"by the depth, the thing in the hand is {distance:.2f} m away"
    if not HELD_SIZES[0] < size < HELD_SIZES[1]:
        unit = "tenths of a millimetre" if size > HELD_SIZES[0] else "centimetres"
        cure = _BASELINE if frames[0].depth is None else f"it may be in {unit}; {UNITS}"
        raise AttentionError(f"{seen} and {size:.2f} m across, so the depth is wrong: {cure}")
    if parameters.min_distance <= distance <= parameters.max_distance:
        return ""
    return (
        f"{seen}; hold it between min_distance ({parameters.min_distance:g} m) and max_distance "
        f"({parameters.max_distance:g} m), change those, or check the depth's unit and calibration"
    )


def _held_things(
    frames: Sequence[Frame], parameters: AttentionParameters
) -> Iterator[tuple[float, float]]:
    """Distance and size in metres, for each frame that has a held thing with some depth on it."""
    attention = Attention(parameters)
    eye = Rectifier(frames[0].calibration, size_of(frames[0].image))
    source = DepthSource(eye, parameters.min_distance)
    for frame in frames:
        if size_of(frame.image) != eye.size:
            return
        target = attention.process(replace(frame, right=None, depth=None)).target
        if target is None or (depth := source.depth(frame, eye.overview(frame.image))) is None:
            continue
        mask = in_image(target.hypothesis > 127, target.roi, eye.size).view(np.uint8)
        small = cv2.resize(mask, size_of(depth.metres), interpolation=cv2.INTER_NEAREST)
        known = depth.metres[(small > 0) & (depth.metres > 0)]
        if len(known):
            distance = float(np.median(known))
            yield distance, max(cv2.boundingRect(mask)[2:]) * distance / eye.pinhole.fx
