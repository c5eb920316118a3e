"""The category paper's colour feature: a 6x6x6 histogram of the foreground."""

import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.compiled import compiled

BINS = 6


def colour_histogram(bgr: Pixels, mask: Mask | None) -> Floats:
    """(216,) Shares that sum to 1, in the order [red][green][blue]; zeros for an empty mask.

    Each pixel is spread over the eight nearest bins, so that a small change of light makes a
    small change in the histogram.
    """
    if mask is None:
        mask = np.ones(bgr.shape[:2], np.bool_)
    counts = _count(np.ascontiguousarray(bgr), np.ascontiguousarray(mask), _LOWER_BIN, _UPPER_SHARE)
    shares: Floats = counts.ravel() / np.float32(max(counts.sum(), 1))
    return shares


_POSITION = np.clip((np.arange(256) + 0.5) * BINS / 256 - 0.5, 0, BINS - 1)
_LOWER_BIN = np.minimum(_POSITION, BINS - 2).astype(np.uint8)
_UPPER_SHARE = (_POSITION - _LOWER_BIN).astype(np.float32)


@compiled
def _count(bgr: Pixels, mask: Mask, lower_bin: Pixels, upper_share: Floats) -> Floats:
    counts = np.zeros((BINS, BINS, BINS), np.float32)
    one = np.float32(1)
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            if not mask[y, x]:
                continue
            blue, green, red = bgr[y, x, 0], bgr[y, x, 1], bgr[y, x, 2]
            r, g, b = lower_bin[red], lower_bin[green], lower_bin[blue]
            for up_r in range(2):
                share_r = upper_share[red] if up_r else one - upper_share[red]
                for up_g in range(2):
                    share = share_r * (upper_share[green] if up_g else one - upper_share[green])
                    counts[r + up_r, g + up_g, b] += share * (one - upper_share[blue])
                    counts[r + up_r, g + up_g, b + 1] += share * upper_share[blue]
    return counts
