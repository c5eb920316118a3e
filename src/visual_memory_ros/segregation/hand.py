"""Takes the hand out of a figure. Its look is learnt anew in each track."""

import math
from collections import deque
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.median import median
from visual_memory_ros.morphology import connected_to, grow, shrink
from visual_memory_ros.segregation.arm import Arm, entries, follow_arm
from visual_memory_ros.segregation.canvas import Canvas
from visual_memory_ros.segregation.glvq import Glvq

LOGARITHMS = np.log(np.arange(256) + 10).astype(np.float32)
TO_TONES = np.array([[0, 0.5, 0.5], [0, -1, 1], [-1, 1, 0]], np.float32)
"""From log blue, green and red to brightness, red/green and green/blue: shade alters only one."""
LEAST_SPREAD = np.array([0.07, 0.015, 0.015], np.float32)
MATCH = 3.0
UNLIKE = 5.0
"""Standard deviations from the hand's tone within which a pixel matches, and beyond which not."""
OTHER_HUE = 0.22
"""A difference of hue that is unlike the hand however much the hand's own varies."""
PROTOTYPES = 8
STEPS = 1000
STIFFNESS = 1.5


class HandRemover:
    """Seeds of hand and object come from the arm's course; GLVQ draws the line between them."""

    def __init__(self) -> None:
        self._model = Glvq(PROTOTYPES)
        self._choices: deque[Floats] = deque(maxlen=15)

    def held(self, canvas: Canvas, figure: Mask, relief: Floats) -> Mask:
        """`figure` without the arm and hand; all of it if there is none, or in doubt."""
        colours = canvas.pixels.reshape(-1, 3).take(np.flatnonzero(figure), axis=0)
        tones = TO_TONES @ LOGARITHMS.take(colours).T
        arm = follow_arm(figure, entries(figure, relief), tones, self._choices)
        if arm is None:
            return figure
        hand, thing, prior = _seeds(canvas, figure, arm, tones)
        if not (hand.any() and thing.any()):
            return figure
        self._model.fit(canvas.maps, thing, hand, STEPS)
        evidence = self._model.margins(canvas.maps, figure) + _painted(figure, prior)
        rest = canvas.region(np.where(figure, evidence, np.float32(-0.5)), STIFFNESS)
        # What only looks like the hand, apart from it, is a part of the object.
        taken = connected_to(figure & ~rest, hand | _painted(figure, arm.sleeve))
        kept = figure & ~taken
        without_slivers = grow(shrink(kept, 1), 1)
        return kept & (without_slivers | ~grow(taken, 2))


def _seeds(canvas: Canvas, figure: Mask, arm: Arm, tones: Floats) -> tuple[Mask, Mask, Floats]:
    """Sure hand and sure object as images, and for the figure's pixels a prior for the object."""
    unlike = _unlikeness(tones, tones[:, arm.sample])
    matching = _painted(figure, (unlike < MATCH) & (arm.past_limb < 2))
    passable = _painted(figure, arm.limb) | (canvas.edges() < 0.7)
    hand = connected_to(shrink(matching & passable, 1), _painted(figure, arm.sample))
    about_hand = grow(hand, 2)[figure]
    beyond = ~arm.limb & ~arm.sleeve & (arm.thickness > 0.07)
    differs = beyond & (unlike > UNLIKE)
    far = arm.past_limb > 1
    distinct = differs.sum() > (0.25 if arm.like_skin else 0.6) * beyond.sum()
    if distinct and arm.thickness[about_hand].max(initial=0) < 0.95:
        elsewhere = far & ~about_hand & (unlike > MATCH)
        prior = np.clip(arm.past_limb - 1, -0.3, 0.3) * ~differs
    else:  # The object has the hand's colour, so only their places can tell them apart.
        # If that is no skin either, the hand may well be the object's own neck or handle.
        hand &= _painted(figure, (arm.past_limb < 0.3) & (arm.aside < 0.9) & arm.like_skin)
        elsewhere = far | (arm.aside > 1.3)
        prior = np.clip(np.maximum(arm.past_limb - 0.6, arm.aside - 0.9), -1, 1)
    thing = shrink(_painted(figure, differs), 1) | _painted(figure, beyond & elsewhere)
    surely_arm = arm.sleeve | (arm.limb & (arm.past_limb < -0.5))
    return hand, thing, (0.8 * prior - 2 * surely_arm).astype(np.float32)


def _painted(figure: Mask, values: NDArray[Any]) -> NDArray[Any]:
    image = np.zeros(figure.shape, values.dtype)
    image[figure] = values
    return image


def _unlikeness(tones: Floats, sample: Floats) -> Floats:
    """The Mahalanobis distance from the sample, fitted without its outliers."""
    sample = sample[:, :: 1 + sample.shape[1] // 200]
    centre = median(sample)[:, None]
    offsets = np.linalg.norm((sample - centre) / LEAST_SPREAD[:, None], axis=0)
    typical = (sample - centre)[:, offsets <= 2.5 * median(offsets)]
    covariance = typical @ typical.T / typical.shape[1] + np.diag(LEAST_SPREAD**2)
    tones = tones - centre
    # Light that bounces between fingers reddens their shadows, the more so the harder it is.
    softness = min(max(0.12 / math.sqrt(covariance[0, 0]), 0.35), 1)
    darker = tones[0] < 0
    tones[1] *= np.where(darker & (tones[1] > 0), softness, 1)
    tones[2] *= np.where(darker, math.sqrt(softness), 1)
    whitened = np.linalg.cholesky(np.linalg.inv(covariance)).T @ tones
    hue = (tones[1] ** 2 + tones[2] ** 2) * np.float32((UNLIKE / OTHER_HUE) ** 2)
    return cast("Floats", np.sqrt(np.maximum(np.einsum("ij,ij->j", whitened, whitened), hue)))
