"""The `paper` profile: the features of both papers, which need no download."""

import hashlib
from pathlib import Path

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.features.hierarchy import REDUCTION, c2_maps, intensity
from visual_memory_ros.features.histogram import colour_histogram
from visual_memory_ros.features.parts import dense_sift, part_responses
from visual_memory_ros.features.view import View, resized

REVISION = 1
"""Raise it with any change of code that changes the vectors: memories then rebuild."""
OBJECT_SIDE = 64
CATEGORY_SIDE = 144
COLOUR_WEIGHT = 3.0
"""Of the coarse RGB maps (0 to 1) beside the C2 maps."""
S2_FILE = Path(__file__).with_name("weights") / "s2_features.npy"
PARTS_FILE = S2_FILE.with_name("parts_detectors.npy")


class PaperExtractor:
    def __init__(self) -> None:
        self._s2_features: Floats = np.load(S2_FILE)
        self._detectors: Floats = np.load(PARTS_FILE)
        weights = hashlib.sha256(self._s2_features.tobytes() + self._detectors.tobytes())
        self.fingerprint = f"paper-{REVISION}-{weights.hexdigest()[:16]}"

    def features(self, view: View) -> Floats:
        """(19908,) In the layout of `profiles.PAPER`."""
        return np.concatenate([self.object_features(view), self.category_features(view)])

    def object_features(self, view: View) -> Floats:
        """(3392,) 50 C2 maps and then three colour maps, each 8x8."""
        image = squared(view.image, OBJECT_SIDE)
        side = OBJECT_SIDE // REDUCTION
        colours = cv2.resize(image.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
        return np.concatenate(
            [
                c2_maps(intensity(image), self._s2_features).ravel(),
                colours.transpose(2, 0, 1).ravel() * np.float32(COLOUR_WEIGHT / 255),
            ]
        )

    def category_features(self, view: View) -> Floats:
        """(16516,) The histogram, 50 C2 maps of 18x18, and the parts."""
        grey, mask = category_input(view)
        return np.concatenate(
            [
                colour_histogram(view.image, view.mask),
                c2_maps(grey, self._s2_features).ravel(),
                part_responses(dense_sift(grey, mask), self._detectors),
            ]
        )


def category_input(view: View) -> tuple[Floats, Mask]:
    """The 144 px grey image and mask from which the shape of a category is taken."""
    mask = np.ones(view.image.shape[:2], np.bool_) if view.mask is None else view.mask
    cover = squared(mask.view(np.uint8) * np.uint8(255), CATEGORY_SIDE)
    return intensity(squared(view.image, CATEGORY_SIDE)), cover > 127


def squared(image: Pixels, side: int) -> Pixels:
    """Scaled to fit a black square, in its centre and with its proportions kept."""
    scale = side / max(image.shape[:2])
    height, width = (max(1, round(length * scale)) for length in image.shape[:2])
    top, left = (side - height) // 2, (side - width) // 2
    square = np.zeros((side, side, *image.shape[2:]), np.uint8)
    square[top : top + height, left : left + width] = resized(image, (width, height))
    return square
