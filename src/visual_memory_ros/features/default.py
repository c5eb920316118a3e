"""The `default` profile's extractor: a view in, 3,470 features out.

They are two colour histograms, three depths of a pretrained MobileNetV3 (pooled texture, coarse
layout and the final embedding), and a histogram of oriented gradients.
"""

from functools import cache

import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.features.chroma import chroma_histograms
from visual_memory_ros.features.embedding import MobileNet
from visual_memory_ros.features.layout import edges, layout
from visual_memory_ros.features.view import View, on_backdrop, resized
from visual_memory_ros.profiles.extractors import MobileNetFeatures
from visual_memory_ros.vectors import unit_length

REVISION = 2
"""Raise this with every change to the vector, and train the priors again."""
COLOUR_SIDE = 40


class DefaultExtractor:
    def __init__(self, settings: MobileNetFeatures) -> None:
        self.fingerprint = f"default-{REVISION}"
        if settings != MobileNetFeatures():
            self.fingerprint += f"-{settings}"
        self._central_share = settings.central_share
        self._network = MobileNet()

    def features(self, view: View) -> Floats:
        """(3470,) In the layout of `profiles.DEFAULT`."""
        image, cover = on_backdrop(view)
        middle, middle_cover = (_middle(each, self._central_share) for each in (image, cover))
        responses = self._network.run(image, middle)
        texture = _energies(responses.texture, cover) + _energies(responses.detail, middle_cover)
        colours, balanced = _colours(image, cover)
        # The weights even out how much each block changes between views of one object.
        blocks = (
            0.15 * balanced,
            2.5 * unit_length(np.sqrt(texture)),
            0.15 * colours,
            0.3 * unit_length(responses.embedding.ravel()),
            0.3 * layout(responses.layout),
            0.3 * edges(view),
        )
        return np.concatenate(blocks, dtype=np.float32)


def _middle(image: Pixels, share: float) -> Pixels:
    top, left = (int(side * (1 - share) / 2) for side in image.shape[:2])
    return image[top : image.shape[0] - top, left : image.shape[1] - left]


def _colours(image: Pixels, cover: Pixels) -> tuple[Floats, Floats]:
    size = (COLOUR_SIDE, COLOUR_SIDE)
    # The high power leaves out the pixels that are mixed with the backdrop.
    inside = np.divide(resized(cover, size), 255, dtype=np.float32) ** 16 + np.float32(1e-9)
    return chroma_histograms(resized(image, size), inside * _window(COLOUR_SIDE, 0.22))


def _energies(maps: Floats, cover: Pixels) -> Floats:
    """Each channel's root mean square over the foreground: what is there, wherever it is."""
    channels, side, _ = maps.shape
    weights = ((resized(cover, (side, side)) + np.float32(0.25)) * _window(side, 0.45)).ravel()
    active = np.maximum(maps.reshape(channels, -1), 0)
    energies: Floats = np.sqrt((active * active) @ (weights / weights.sum()))
    return energies


@cache
def _window(side: int, deviation: float) -> Floats:
    """Gaussian weights for the middle, where the object of a photo is and fingers are not."""
    profile = np.exp(-0.5 * (((np.arange(side) + 0.5) / side - 0.5) / deviation) ** 2)
    return np.outer(profile, profile).astype(np.float32)
