"""Figure from ground, supervised by a noisy hypothesis."""

from typing import NamedTuple

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.morphology import main_parts, shrink
from visual_memory_ros.segregation.canvas import Canvas
from visual_memory_ros.segregation.glvq import Glvq
from visual_memory_ros.segregation.hypothesis import depth_inside, doubt, register

SIDE = 144
PROTOTYPES = 12
STEPS = 2000


class Trust(NamedTuple):
    """How a hypothesis is read. Lengths are pixels inside its outline, on the canvas."""

    blur: float
    figure_from: float
    ground_to: float
    outline: float
    """Where the true outline is expected."""
    slope: float
    """The prior's rise with each pixel further inside."""
    stiffness: float


TIGHT = Trust(blur=1.2, figure_from=2, ground_to=-1.5, outline=-1, slope=0.28, stiffness=3)
LOOSE = Trust(blur=4, figure_from=8, ground_to=2, outline=5, slope=0.1, stiffness=6)


class SegregationError(VisualMemoryError):
    """An image and a hypothesis that don't go together."""


class FigureGround:
    """Segregates one image, or the frames of one track."""

    def __init__(self) -> None:
        self._model = Glvq(PROTOTYPES)
        self._doubt: float | None = None

    def figure(self, canvas: Canvas, hypothesis: Mask) -> Mask:
        depth = depth_inside(hypothesis, TIGHT.blur)
        if depth is None:
            return hypothesis
        now = doubt(canvas.maps, depth)
        self._doubt = now if self._doubt is None else 0.7 * self._doubt + 0.3 * now
        trust = Trust(*(a + self._doubt * (b - a) for a, b in zip(TIGHT, LOOSE, strict=True)))
        if self._doubt > 0.2 and (smoother := depth_inside(hypothesis, trust.blur)) is not None:
            depth = smoother
        deepest = float(depth.max())
        inside = depth > min(trust.figure_from, 0.6 * deepest)
        outside = depth < np.clip(trust.ground_to, 0.5 * depth.min(), 0.3 * deepest)
        self._model.fit(canvas.maps, inside, outside, STEPS)
        outline = min(trust.outline, 0.4 * deepest)
        figure = self._classify(canvas, depth - outline, trust.slope, trust.stiffness)
        if self._doubt > 0.5:
            figure = self._reconsider(canvas, register(depth, figure), figure)
        return main_parts(figure, 0.05) if figure.any() else depth > 0

    def _reconsider(self, canvas: Canvas, depth: Floats, first: Mask) -> Mask:
        """Learns again, from where the first result and the registered hypothesis agree."""
        inside = (shrink(first, 1) & (depth > -5)) | (depth > 8)
        outside = (~first & (depth < 5)) | (depth < -6)
        if not (inside.any() and outside.any()):
            return first
        self._model.fit(canvas.maps, inside, outside, STEPS * 3 // 2)
        return self._classify(canvas, depth + 1, slope=0.085, stiffness=9)

    def _classify(self, canvas: Canvas, depth: Floats, slope: float, stiffness: float) -> Mask:
        prior = np.clip(depth * np.float32(slope), -2, 7 * slope).astype(np.float32, copy=False)
        return canvas.region(self._model.margins(canvas.maps, prior > -1.4) + prior, stiffness)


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
    canvas = Canvas(bgr[window], SIDE)
    mask = np.zeros_like(hypothesis)
    mask[window] = canvas.enlarge(FigureGround().figure(canvas, canvas.reduce(hypothesis[window])))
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
