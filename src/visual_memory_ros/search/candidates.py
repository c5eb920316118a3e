"""The few outlines of an image that are worth showing to the memory."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from visual_memory_ros.arrays import Box, Floats, Mask, Pixels, Size, size_of
from visual_memory_ros.attention.patch import Patch, centre_of, square_at
from visual_memory_ros.attention.rectification import resample
from visual_memory_ros.features.view import MIN_IMAGE_SIDE, VIEW_SIDE, View, make_view, resized
from visual_memory_ros.morphology import grow, main_parts, overlap
from visual_memory_ros.search.outlines import LOOKS, SAME, outlines_in
from visual_memory_ros.segregation.feature_maps import FeatureMaps
from visual_memory_ros.segregation.figure import FigureGround

CANDIDATES = 22
GRID = 96, 72
"""Columns and rows of the masks by which outlines are compared."""
MASK_SIDE = 128
WHOLE_IMAGE_QUALITY = 0.2
LARGE = 0.15
"""The share of the image from which a larger outline is no likelier."""


@dataclass(frozen=True, eq=False)
class Candidate:
    probability: Patch
    """At the size of `GRID`, over the whole image."""
    quality: float

    @cached_property
    def cells(self) -> Mask:
        return self.probability.values > 0.5

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.cells))

    @property
    def cues(self) -> Floats:
        return cues_of(self.quality, self.area / self.cells.size)

    def shared_with(self, other: "Candidate") -> float:
        """As a share of the smaller one."""
        return np.count_nonzero(self.cells & other.cells) / min(self.area, other.area)

    def overlap(self, other: "Candidate") -> float:
        return overlap(self.cells, other.cells)

    def touches(self, other: "Candidate") -> bool:
        return bool((grow(self.cells, 1) & other.cells).any())

    def joined(self, other: "Candidate") -> "Candidate":
        both = np.minimum(self.probability.values + other.probability.values, 1)
        return Candidate(Patch(both, self.probability.box), min(self.quality, other.quality))

    def view(self, bgr: Pixels) -> View:
        x, y, width, height = box = self.probability.bounds()
        scale = min(1, VIEW_SIDE / max(width, height))
        size = max(MIN_IMAGE_SIDE, round(width * scale)), max(MIN_IMAGE_SIDE, round(height * scale))
        probability = self.probability.within(box, size)
        crop = resized(bgr[max(y, 0) : y + height, max(x, 0) : x + width], size)
        return make_view(crop, probability > min(0.5, 0.9 * probability.max()))

    def mask(self, bgr: Pixels, size: Size) -> Mask:
        """Of the whole image at `size`, drawn along its edges by GLVQ."""
        box, whole = self.probability.bounds(), self.probability.box
        x, y, width, height = window = square_at(centre_of(box), 1.5 * max(box[2:]), size_of(bgr))
        maps = FeatureMaps(bgr[y : y + height, x : x + width], MASK_SIDE)
        probability = self.probability.within(window, size_of(maps.pixels))
        figure = main_parts(FigureGround().from_probability(maps, probability), 0.1)
        drawn = Patch(maps.enlarge(figure).astype(np.float32), window)
        mask = drawn.mask_within(whole, size)
        return mask if mask.any() else self.probability.within(whole, size) > 0


def cues_of(quality: float, share_of_image: float) -> Floats:
    """A sure outline is likelier a whole thing, and a small one matches by chance."""
    return np.array([quality, math.log(min(share_of_image, LARGE))], np.float32)


def candidates_in(bgr: Pixels) -> list[Candidate]:
    """The last is the whole image, for a thing that fills it."""
    whole: Box = (0, 0, *size_of(bgr))
    every = [
        Candidate(Patch(resample(outline.probability.values, GRID), whole), outline.quality)
        for pixels in LOOKS
        for outline in outlines_in(bgr, whole, pixels, 2 * CANDIDATES)
    ]
    every = [one for one in every if one.area >= 12]
    every.sort(key=lambda one: -one.quality * one.area**0.1)
    chosen: list[Candidate] = []
    for one in every:
        if len(chosen) < CANDIDATES and all(one.overlap(other) < SAME for other in chosen):
            chosen.append(one)
    return [*chosen, Candidate(Patch(np.ones(GRID[::-1], np.float32), whole), WHOLE_IMAGE_QUALITY)]
