"""Figure-ground segregation by GLVQ, supervised by a noisy hypothesis, as in the papers.

In: an image, and a probability or a rough mask of its figure. Out: a mask whose outline follows the
image's edges. `docs/papers.md` gives the sources, and lists the departures from them.
"""

from typing import NamedTuple

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.morphology import main_parts, shrink
from visual_memory_ros.segregation.feature_maps import FeatureMaps
from visual_memory_ros.segregation.glvq import Glvq
from visual_memory_ros.segregation.hypothesis import misalignment, register, signed_distance

SIDE = 144
PROTOTYPES = 12
STEPS = 2000
NEAR_GROUND = np.ones((25, 25), np.uint8)
"""How far around a probable object its ground is learnt, in pixels of the feature maps."""
PRIOR_WEIGHT = 0.5
"""Of a probability's log odds, beside GLVQ's margins of -1 to 1."""
STIFFNESS = 2.0


class HypothesisPrior(NamedTuple):
    """How a hypothesis is read. Lengths are pixels inside its outline, in the feature maps."""

    blur: float
    figure_from: float
    ground_to: float
    outline: float
    """Where the true outline is expected."""
    slope: float
    """The prior's rise with each pixel further inside."""
    stiffness: float


TIGHT = HypothesisPrior(
    blur=1.2, figure_from=2, ground_to=-1.5, outline=-1, slope=0.28, stiffness=3
)
LOOSE = HypothesisPrior(blur=4, figure_from=8, ground_to=2, outline=5, slope=0.1, stiffness=6)


class SegregationError(VisualMemoryError):
    """An image and a hypothesis that don't go together."""


class FigureGround:
    """Segregates one image, or the frames of one track."""

    def __init__(self) -> None:
        self._model = Glvq(PROTOTYPES)
        self._misalignment: float | None = None

    def from_probability(self, maps: FeatureMaps, probability: Floats) -> Mask:
        """GLVQ learns from the pixels that are sure, and decides those that are not."""
        inside, outside = probability > 0.7 * probability.max(), probability < 0.15
        if not (inside.any() and outside.any()):
            return probability > 0.5
        # Ground far from the object has colours that the outline never meets.
        beside = outside & (cv2.dilate(inside.view(np.uint8), NEAR_GROUND) > 0)
        steps = STEPS // 2 if self._model.is_trained else STEPS
        self._model.fit(maps.planes, inside, beside if beside.any() else outside, steps)
        bounded = np.clip(probability, 0.01, 0.99)
        prior = np.log(bounded / (1 - bounded)) * np.float32(PRIOR_WEIGHT)
        margins = self._model.margins(maps.planes, np.abs(prior) < 1.5)
        return maps.region(margins + prior, STIFFNESS)

    def from_outline(self, maps: FeatureMaps, hypothesis: Mask) -> Mask:
        """For a hypothesis that may be shifted, fattened and ragged, as depth gives it."""
        inset = signed_distance(hypothesis, TIGHT.blur)
        if inset is None:
            return hypothesis
        now = misalignment(maps.planes, inset)
        self._misalignment = (
            now if self._misalignment is None else 0.7 * self._misalignment + 0.3 * now
        )
        prior_shape = HypothesisPrior(
            *(a + self._misalignment * (b - a) for a, b in zip(TIGHT, LOOSE, strict=True))
        )
        if (
            self._misalignment > 0.2
            and (smoother := signed_distance(hypothesis, prior_shape.blur)) is not None
        ):
            inset = smoother
        innermost = float(inset.max())
        inside = inset > min(prior_shape.figure_from, 0.6 * innermost)
        outside = inset < np.clip(prior_shape.ground_to, 0.5 * inset.min(), 0.3 * innermost)
        self._model.fit(maps.planes, inside, outside, STEPS)
        outline = min(prior_shape.outline, 0.4 * innermost)
        figure = self._classify(maps, inset - outline, prior_shape.slope, prior_shape.stiffness)
        if self._misalignment > 0.5:
            figure = self._reconsider(maps, register(inset, figure), figure)
        return main_parts(figure, 0.05) if figure.any() else inset > 0

    def _reconsider(self, maps: FeatureMaps, inset: Floats, first: Mask) -> Mask:
        """Learns again, from where the first result and the registered hypothesis agree."""
        inside = (shrink(first, 1) & (inset > -5)) | (inset > 8)
        outside = (~first & (inset < 5)) | (inset < -6)
        if not (inside.any() and outside.any()):
            return first
        self._model.fit(maps.planes, inside, outside, STEPS * 3 // 2)
        return self._classify(maps, inset + 1, slope=0.085, stiffness=9)

    def _classify(self, maps: FeatureMaps, inset: Floats, slope: float, stiffness: float) -> Mask:
        prior = np.clip(inset * np.float32(slope), -2, 7 * slope).astype(np.float32, copy=False)
        return maps.region(self._model.margins(maps.planes, prior > -1.4) + prior, stiffness)


def segregate(bgr: Pixels, hypothesis: Mask) -> Mask:
    """The figure in an image of any size, given a rough guess at it. Any hand stays in.

    A hypothesis of nothing, or of everything, gives no contrast to learn and comes back as it is.
    """
    bgr, hypothesis = _checked(bgr, hypothesis)
    if hypothesis.all() or not hypothesis.any():
        return hypothesis
    x, y, width, height = cv2.boundingRect(hypothesis.view(np.uint8))
    margin = max(SIDE - max(width, height), max(width, height) // 4)
    window = np.s_[
        max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin
    ]
    maps = FeatureMaps(bgr[window], SIDE)
    mask = np.zeros_like(hypothesis)
    outline = maps.reduce(hypothesis[window] * np.uint8(255)) > 0.5
    mask[window] = maps.enlarge(FigureGround().from_outline(maps, outline))
    return mask if mask.any() else hypothesis


def _checked(bgr: Pixels, hypothesis: Mask) -> tuple[Pixels, Mask]:
    bgr, hypothesis = np.asarray(bgr), np.asarray(hypothesis)
    if bgr.dtype != np.uint8 or bgr.ndim != 3 or bgr.shape[2] != 3 or bgr.size == 0:
        raise SegregationError(
            f"the image is {bgr.dtype} of shape {bgr.shape}; give uint8 of shape (height, width, 3)"
        )
    if hypothesis.shape != bgr.shape[:2] or hypothesis.dtype.kind not in "biu":
        raise SegregationError(
            f"the hypothesis is {hypothesis.dtype} of shape {hypothesis.shape}; give booleans of "
            f"the image's size, {bgr.shape[:2]}"
        )
    return bgr, np.ascontiguousarray(hypothesis != 0)
