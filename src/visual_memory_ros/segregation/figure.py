"""Figure from ground, supervised by a noisy hypothesis."""

from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.morphology import inner_radii
from visual_memory_ros.segregation.glvq import Glvq, feature_maps
from visual_memory_ros.segregation.smoothing import edge_costs, smooth

SIDE = 144
PROTOTYPES = 24
STEPS = 6000
BLUR = 4.0
INSET = 6.0
OUTSET = 0.0
PRIOR = 0.8
OFFSET = 3.0
SLOPE = 8.0
WEIGHT = 4.0


class SegregationError(VisualMemoryError):
    """An image and a hypothesis that don't go together."""


def segregate(bgr: Pixels, hypothesis: Mask) -> Mask:
    """The figure in an image, given a rough guess at it. Any hand stays in."""
    small = fit_within(bgr, SIDE)
    guess = resize_share(hypothesis.astype(np.float32), small) > 0.5
    maps = feature_maps(small)
    share = figure_share(Glvq(PROTOTYPES), maps, edge_costs(maps), guess, 1.0, STEPS)
    return resize_share(share, bgr) > 0.5


def figure_share(
    model: Glvq, maps: Floats, costs: Floats, hypothesis: Mask, doubt: float, steps: int
) -> Floats:
    """How far each pixel is figure, 0 to 1."""
    cleaned = cv2.GaussianBlur(hypothesis.astype(np.float32), (0, 0), BLUR * doubt) > 0.5
    if cleaned.all() or not cleaned.any():
        return hypothesis.astype(np.float32)
    depth = (inner_radii(cleaned) - inner_radii(~cleaned)) / np.float32(doubt)
    inside = depth > min(INSET, 0.5 * depth.max())
    model.fit(maps, inside, depth < max(-OUTSET, 0.5 * depth.min()), steps)
    prior = PRIOR * np.clip((depth - OFFSET) / SLOPE, -3, 1)
    return smooth(model.margins(maps, prior > -1.5) + prior, costs, WEIGHT)


def fit_within(image: Pixels, side: int) -> Pixels:
    scale = side / max(image.shape[:2])
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    method = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
    return cast("Pixels", cv2.resize(image, size, interpolation=method))


def resize_share(share: Floats, like: Pixels) -> Floats:
    return cast("Floats", cv2.resize(share, (like.shape[1], like.shape[0])))
