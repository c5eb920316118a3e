"""The `default` profile's vector: colours, and three depths of the pretrained network."""

from functools import cache

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.features.chroma import chroma_histograms
from visual_memory_ros.features.embedding import Network
from visual_memory_ros.features.view import View, resized

SIDE = 160
MIDDLE_SIDE = 128
MIDDLE_SHARE = 0.55
COLOUR_SIDE = 40
LAYOUT_CHANNELS = 56
BACKDROP = (104, 116, 124)
"""The network's mean colour, which it takes for nothing."""


class DefaultExtractor:
    fingerprint = "default-1"
    """Raise this with every change to the vector, and train the priors again."""

    def __init__(self) -> None:
        self._network = Network()

    def features(self, view: View) -> Floats:
        image, cover = _on_backdrop(view)
        layout, texture, embedding = self._network.run(
            resized(image, (SIDE, SIDE)), "layout", "texture", "embedding"
        )
        (detail,) = self._network.run(resized(_middle(image), (MIDDLE_SIDE,) * 2), "texture")
        energies = _energies(texture, cover) + _energies(detail, _middle(cover))
        colours, balanced = _colours(image, cover)
        # The weights make each block's changes from view to view count about equally.
        blocks = (
            0.12 * balanced,
            1.2 * _unit(energies),
            0.15 * colours,
            0.4 * _unit(embedding.ravel()),
            _arrangement(layout),
        )
        return np.concatenate(blocks, dtype=np.float32)


def _on_backdrop(view: View) -> tuple[Pixels, Pixels]:
    """The image, and how far each pixel is foreground, from 0 to 255."""
    if view.mask is None:
        return view.image, np.full(view.image.shape[:2], 255, np.uint8)
    cover = view.mask.view(np.uint8) * np.uint8(255)
    image = view.image.copy()
    cv2.add(image, (*BACKDROP, 0), image, mask=~cover)  # type: ignore[call-overload]
    return image, cover


def _middle(image: Pixels) -> Pixels:
    top, left = (int(side * (1 - MIDDLE_SHARE) / 2) for side in image.shape[:2])
    return image[top : image.shape[0] - top, left : image.shape[1] - left]


def _colours(image: Pixels, cover: Pixels) -> tuple[Floats, Floats]:
    size = (COLOUR_SIDE, COLOUR_SIDE)
    # The high power leaves out the pixels that are mixed with the backdrop.
    inside = (resized(cover, size) / np.float32(255)) ** 16 + np.float32(1e-9)
    return chroma_histograms(resized(image, size), inside * _window(COLOUR_SIDE, 0.22))


def _energies(maps: Floats, cover: Pixels) -> Floats:
    """Each channel's root mean square over the foreground: what is there, wherever it is."""
    channels, side, _ = maps.shape
    weights = ((resized(cover, (side, side)) + np.float32(0.25)) * _window(side, 0.45)).ravel()
    active = np.maximum(maps.reshape(channels, -1), 0)
    energies: Floats = np.sqrt((active * active) @ (weights / weights.sum()))
    return energies


def _arrangement(maps: Floats) -> Floats:
    """Where each channel answers, on a grid of 5x5 that is folded to ignore left and right."""
    rows = maps[:LAYOUT_CHANNELS, ::2] + maps[:LAYOUT_CHANNELS, 1::2]
    cells = rows[:, :, ::2] + rows[:, :, 1::2]
    cells -= cells.mean(axis=(1, 2), keepdims=True)
    folded = (cells + cells[:, :, ::-1])[:, :, :3] * np.array([1, 1, 0.7], np.float32)
    return _unit(_unit(folded.reshape(LAYOUT_CHANNELS, -1)).ravel())


@cache
def _window(side: int, deviation: float) -> Floats:
    """Favours the middle, where the object of a photo is and the fingers of a hand are not."""
    profile = np.exp(-0.5 * (((np.arange(side) + 0.5) / side - 0.5) / deviation) ** 2)
    return np.outer(profile, profile).astype(np.float32)


def _unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled
