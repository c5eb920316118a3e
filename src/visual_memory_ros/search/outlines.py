"""Outlines every thing in an image, taught or not, by the network that `training.things` makes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from visual_memory_ros.arrays import Box, Floats, Pixels
from visual_memory_ros.attention.held.network import input_size
from visual_memory_ros.attention.patch import Patch
from visual_memory_ros.attention.rectification import resample
from visual_memory_ros.inference import one_thread_session, planes_of
from visual_memory_ros.memory.learning.logistic import sigmoid
from visual_memory_ros.morphology import grow, main_parts

WEIGHTS = Path(__file__).parent / "things.onnx"
LOOKS = 256 * 192, 160 * 128
"""Pixels of each look at a whole image. The coarse one sees large, colourful things whole."""
SEEDS = 400
"""The places of highest quality, whose masks are looked at."""
LEAST_QUALITY = 0.1
SAME = 0.65
"""The overlap from which two masks are of one thing."""


@dataclass(frozen=True, eq=False)
class Outline:
    probability: Patch
    quality: float
    """The overlap with a true thing that the network expects."""

    @cached_property
    def box(self) -> Box:
        return self.probability.bounds()


def outlines_in(bgr: Pixels, window: Box, pixels: int, most: int) -> list[Outline]:
    """Those of a window that is looked at with so many pixels; the surest first."""
    x, y, width, height = window
    small = resample(bgr[y : y + height, x : x + width], input_size((width, height), pixels))
    outputs = one_thread_session(str(WEIGHTS)).run(None, {"image": planes_of(small)})
    planes, filters, logits = (output[0] for output in outputs)
    quality = sigmoid(logits.ravel())
    seeds = np.argsort(-quality)[:SEEDS]
    seeds = seeds[quality[seeds] > LEAST_QUALITY]
    filters, quality = filters.reshape(len(filters), -1).T[seeds], quality[seeds]
    rough = (filters @ planes[:, ::2, ::2].reshape(len(planes), -1) > 0).astype(np.float32)
    areas, shared = rough.sum(axis=1), rough @ rough.T
    alike = shared > SAME * (areas[:, None] + areas - shared)
    outlines: list[Outline] = []
    left = areas >= 3
    while left.any() and len(outlines) < most:
        best = int(left.argmax())
        weights = alike[best] * quality**2
        probability = sigmoid(np.tensordot(weights @ filters / weights.sum(), planes, 1))
        if (probability > 0.5).any():
            outlines.append(Outline(Patch(_main_piece(probability), window), float(quality[best])))
        left &= ~alike[best]
    return outlines


def _main_piece(probability: Floats) -> Floats:
    """Without stray bits, but with the parts of a thing that another one cuts in two."""
    return np.asarray(probability * grow(main_parts(probability > 0.5, 0.2), 1), np.float32)
