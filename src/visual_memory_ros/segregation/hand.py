"""Takes the hand out of a figure. Its look is learnt anew in each track."""

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.morphology import connected_to, grow, shrink
from visual_memory_ros.segregation.arm import entries, follow_arm
from visual_memory_ros.segregation.canvas import Canvas
from visual_memory_ros.segregation.glvq import Glvq

LOGARITHMS = np.log(np.arange(256) + 10).astype(np.float32)
TO_TONES = np.array([[0, 0, -1], [0.5, -1, 1], [0.5, 1, 0]], np.float32)
"""From log blue, green and red to brightness, red/green and green/blue."""
LEAST_SPREAD = np.array([0.07, 0.02, 0.025], np.float32)
MATCH = 3.0
UNLIKE = 5.0
REACH = 1.0
STIFF = 1.5
PRIOR = 0.8
DEBUG = {}


class HandRemover:
    def __init__(self) -> None:
        self._model = Glvq(8)

    def held(self, canvas: Canvas, figure: Mask, relief: Floats) -> Mask:
        def painted(values: NDArray) -> NDArray:
            image = np.zeros(figure.shape, values.dtype)
            image[figure] = values
            return image

        tones = LOGARITHMS.take(canvas.pixels[figure]) @ TO_TONES
        arm = follow_arm(figure, entries(figure, relief), tones)
        DEBUG.clear()
        if arm is None:
            return figure
        unlike = _unlikeness(tones, tones[arm.sample])
        far = arm.past_limb > REACH
        matching = painted(unlike < MATCH)
        hand = connected_to(shrink(matching, 1), painted(arm.sample))
        beyond = (arm.past_limb > 0) & (arm.thickness > 0.15)
        differs = beyond & (unlike > UNLIKE)
        loose = grow(hand, 2)[figure]
        distinct = np.count_nonzero(differs) > 0.25 * np.count_nonzero(beyond) and (
            arm.thickness[loose].max(initial=0) < 1.9
        )
        if distinct:
            held = shrink(painted(differs), 1) | painted(
                far & ~loose & (arm.thickness > 0.15) & (unlike > MATCH)
            )
            prior = np.clip(arm.past_limb - REACH, -0.3, 0.3) * ~hand[figure]
        else:
            hand &= painted(arm.past_limb < 0.3)
            held = shrink(painted(differs), 1) | painted(beyond & far)
            prior = np.clip(arm.past_limb - 0.6, -1, 1)
        DEBUG.update(hand=hand, held=held, sample=painted(arm.sample), distinct=distinct)
        if not (hand.any() and held.any()):
            return figure
        self._model.fit(canvas.maps, held, hand, 1000)
        prior = PRIOR * prior - 2 * ((arm.past_wrist < 0.2) | (arm.past_limb < -0.5))
        evidence = self._model.margins(canvas.maps, figure) + painted(prior.astype(np.float32))
        rest = canvas.region(np.where(figure, evidence, np.float32(-0.5)), STIFF) & figure
        taken = connected_to(figure & ~rest, hand | painted(arm.past_wrist < 0.2))
        kept = figure & ~taken
        return kept & (grow(shrink(kept, 1), 1) | ~grow(taken, 2))


def _unlikeness(tones: Floats, sample: Floats) -> Floats:
    """The Mahalanobis distance from the sample, fitted without its outliers."""
    centre = np.median(sample, axis=0)
    offsets = np.linalg.norm((sample - centre) / LEAST_SPREAD, axis=1)
    typical = sample[offsets <= 2.5 * np.median(offsets)] - centre
    covariance = typical.T @ typical / len(typical) + np.diag(LEAST_SPREAD**2)
    whitened = (tones - centre) @ np.linalg.cholesky(np.linalg.inv(covariance))
    return np.sqrt(np.einsum("ij,ij->i", whitened, whitened))
