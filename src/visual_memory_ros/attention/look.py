"""Tells an object that was swapped from one that was only turned, by the colours in view."""

from typing import NamedTuple

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Pixels
from visual_memory_ros.attention.region import Region

SHADES, HUES = 8, 12
GROWTH = 3
"""Times by which a colour's area can grow from one frame to the next as the object turns."""


class Look(NamedTuple):
    """Soft histograms of log brightness and of the shares of blue and red, counted in pixels."""

    head: Floats
    """Of the object; its thick parts count for more."""
    figure: Floats
    """With the hand and the arm, since how much of those the head takes in is unsteady."""


def look_of(overview: Pixels, region: Region) -> Look:
    seen = np.flatnonzero(region.figure | (region.weights > 0))
    blue, green, red = overview.reshape(-1, 3).take(seen, axis=0).T.astype(np.float32) + 12
    total = blue + green + red
    axes = np.array([2.5 * np.log(total / 36), HUES * blue / total, HUES * red / total])
    shade, blueness, redness = axes.astype(np.intp)
    cells = (shade * HUES + blueness) * HUES + redness
    thickness = np.sqrt(region.weights.take(seen))
    thickness *= np.count_nonzero(thickness) / thickness.sum()
    return Look(_histogram(cells, thickness), _histogram(cells, np.ones_like(thickness)))


def novelty(old: Look, new: Look) -> float:
    """The share, 0 to 1, of either frame's object whose colours the other frame lacks."""
    shares = [
        np.maximum(one.head - GROWTH * other.figure, 0).sum() / one.head.sum()
        for one, other in ((old, new), (new, old))
    ]
    return float(sum(shares)) / 2


def _blur(bins: int, spill: float) -> Floats:
    neighbours = np.eye(bins, k=1) + np.eye(bins, k=-1)
    return ((1 - 2 * spill) * np.eye(bins) + spill * neighbours).astype(np.float32)


_BLUR_SHADES, _BLUR_HUES = _blur(SHADES, 0.2), _blur(HUES, 0.1)


def _histogram(cells: Ids, weights: Floats) -> Floats:
    counts = np.bincount(cells, weights, SHADES * HUES**2).astype(np.float32)
    counts = _BLUR_HUES @ counts.reshape(SHADES, HUES, HUES) @ _BLUR_HUES
    return _BLUR_SHADES @ counts.reshape(SHADES, -1)
