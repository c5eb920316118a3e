"""Describes how an object looks, and how likely a change in that is a swap and no mere turn."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, size_of
from visual_memory_ros.attention.held.detection import Detection

COLOUR_SAMPLES = 64


class Appearance(NamedTuple):
    texture: Floats
    """Mean and deviation, over the object, of each of the network's pretrained channels."""
    patches: Floats
    """(n, channels): those channels at each place on the object."""
    colours: Floats
    """(n, 3): logarithms of some pixels, with most of their brightness taken out."""


class Change(NamedTuple):
    """Between two appearances. For sets, "least" is the distance of the one that the other nearly
    holds: a turn hides and reveals parts, but a swap leaves neither within the other."""

    texture: float
    least_patches: float
    most_patches: float
    least_colours: float
    most_colours: float


# A logistic regression on the logarithms, fitted to simulated swaps and to turns in the simulator
# and in the training clips. Its zero is where 99% of those swaps are caught.
_NOISE = Change(0.02, 0.05, 0.05, 0.005, 0.005)
_JUMP_WEIGHTS = Change(3.7, 3.2, 2.6, 3.6, 1.4)
_STEP_WEIGHTS = Change(-3.4, 0, 0, -6.8, 0)
_BIAS = -10.5
USUAL_STEP = Change(0.075, 0.7, 0.7, 0.035, 0.04)
"""Stands in until a track has shown its own."""


def appearance_of(detection: Detection, gains: Floats) -> Appearance:
    """`gains` undo recent steps of exposure and white balance."""
    thing = detection.thing.values
    core = cv2.erode(thing, np.ones((3, 3), np.uint8))
    coarse = size_of(detection.texture[0])
    cover, weights = (
        cv2.resize(plane, coarse, interpolation=cv2.INTER_AREA).ravel()
        for plane in (thing, core**2 + np.float32(1e-3) * thing)
    )
    weights = weights / weights.sum()
    channels = detection.texture.reshape(len(detection.texture), -1)
    means = channels @ weights
    deviations = np.sqrt((channels - means[:, None]) ** 2 @ weights)
    pixels = cv2.resize(detection.crop, size_of(thing))[core >= 0.7 * core.max()]
    sampled = pixels[np.linspace(0, len(pixels) - 1, COLOUR_SAMPLES).astype(np.intp)]
    colours = np.log(sampled * gains + 20)
    return Appearance(
        np.r_[means, deviations],
        channels.T[cover > 0.7 * cover.max()] / 50,
        colours - 0.75 * colours.mean(axis=1, keepdims=True),
    )


def change_between(one: Appearance, other: Appearance) -> Change:
    texture = np.linalg.norm(one.texture - other.texture) / np.linalg.norm(
        one.texture + other.texture
    )
    patches, colours = _chamfer(one.patches, other.patches), _chamfer(one.colours, other.colours)
    return Change(float(texture), *patches, *colours)


def swap_odds(jumps: Sequence[Change], steps: Sequence[Change]) -> float:
    """Above 0 for a swap. `jumps` lead from earlier frames to a new one; `steps` are those between
    neighbouring frames of one object."""
    jump, step = np.min(jumps, axis=0), np.median(steps or [USUAL_STEP], axis=0)
    return float(
        np.log(jump + _NOISE) @ _JUMP_WEIGHTS + np.log(step + _NOISE) @ _STEP_WEIGHTS + _BIAS
    )


def _chamfer(one: Floats, other: Floats) -> list[float]:
    """The mean distance from each set's rows to the nearest of the other's; the lesser first."""
    squares = (one * one).sum(axis=1)[:, None] + (other * other).sum(axis=1) - 2 * one @ other.T
    return sorted(float(np.sqrt(squares.min(axis=axis).clip(0)).mean()) for axis in (0, 1))
