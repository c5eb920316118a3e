"""Semi-global stereo matching whose depth edges follow the image's edges.

Costs are gathered along the rows and then, from that result, along the columns, so every pixel
hears from the whole image. Volumes are bytes, with the axis that is not being swept last: each
step then handles a whole row or column in a few vector instructions.
"""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.compiled import compiled

LANES = 32
CAPS = np.array([24, 26, 18], np.uint8)
"""The most that each signal adds to a cost. With two jumps, their sum must fit in a byte."""
SLANT = 8
"""The penalty for a step of one disparity."""
JUMPS = np.maximum(72 / (1 + (np.arange(256) / 8) ** 2), 12).astype(np.uint8)
"""The penalty for a larger step, by the contrast between the two pixels."""


def match(left: Pixels, right: Pixels, disparities: int) -> Floats:
    """Disparity in pixels of each pixel of the grey `left`; NaN where the two eyes disagree.

    Each eye is matched on its own: an object spreads over a plain wall on opposite sides in the
    two, so what they agree on is its true outline.
    """
    height, width = left.shape
    eyes = [
        cv2.copyMakeBorder(eye, 0, -height % LANES, 0, -width % LANES, cv2.BORDER_REPLICATE)
        for eye in (left, right)
    ]
    signals = [_signals(cv2.transpose(eye)) for eye in eyes]
    volumes = np.empty((3, eyes[0].size * disparities), np.uint8)
    seen = [
        _best_disparities(eyes[side], signals[side], signals[1 - side], 1 - 2 * side, volumes)
        for side in (0, 1)
    ]
    whole, from_right = (np.ascontiguousarray(each[:height, :width]) for each in seen)
    fractions = cast("Floats", cv2.blur(_fractions(left, right, whole), (5, 5)))
    return _agreed(whole, from_right, fractions)


def _best_disparities(
    eye: NDArray[Any], signals: Pixels, other: Pixels, leftwards: int, volumes: Pixels
) -> Pixels:
    height, width = eye.shape
    by_columns, by_rows = (
        volumes[0].reshape(width, -1, height),
        volumes[1].reshape(height, -1, width),
    )
    _fill_costs(by_columns, signals, other, leftwards, CAPS)
    _sweep(by_columns, _jumps(cv2.transpose(eye)), volumes[2].reshape(by_columns.shape))
    for disparity in range(by_rows.shape[1]):
        cv2.transpose(by_columns[:, disparity], by_rows[:, disparity])
    _sweep(by_rows, _jumps(eye), volumes[2].reshape(by_rows.shape))
    return _winners(by_rows)


def _jumps(lines: NDArray[Any]) -> Pixels:
    """The penalty for a jump between each line and the next."""
    return cast("Pixels", cv2.LUT(cv2.absdiff(lines[1:], lines[:-1]), JUMPS))


def _signals(columns: NDArray[Any]) -> Pixels:
    """(3, width, height): half the brightness, and its slopes across and down."""
    signals = np.empty((3, *columns.shape), np.uint8)
    np.right_shift(columns, 1, out=signals[0])
    for down in (0, 1):
        cv2.Sobel(columns, cv2.CV_8U, down, 1 - down, signals[1 + down], ksize=1, delta=128)
    return signals


@compiled
def _fill_costs(costs: Pixels, eye: Pixels, other: Pixels, leftwards: int, caps: Pixels) -> None:
    """(width, disparities, height): how unlike the signals are, each up to its cap."""
    width, disparities, height = costs.shape
    for x in range(width):
        # A slight cost for nearness, or an object would spread over a quite plain wall.
        for d in range(disparities):
            nearness = np.uint8(5 * d > disparities)
            for y in range(height):
                costs[x, d, y] = nearness
        for signal in range(len(caps)):
            here, cap = eye[signal, x], caps[signal]
            for d in range(disparities):
                column = x - leftwards * d
                seen = 0 <= column < width
                there, cost = other[signal, column if seen else x], costs[x, d]
                # Beyond the other eye's border, a middling cost lets the neighbours decide.
                low = np.uint8(0 if seen else cap // 3)
                high = cap if seen else low
                for y in range(height):
                    gap = np.uint8(max(here[y], there[y]) - min(here[y], there[y]))
                    cost[y] += max(min(gap, high), low)


@compiled
def _sweep(costs: Pixels, jumps: Pixels, forward: Pixels) -> None:
    """Adds to (lines, disparities, lanes) the best paths from both ends, and scales them down.

    `forward` is room for the first direction's paths.
    """
    lines, disparities, lanes = costs.shape
    # A guard on either side of the disparities spares the loop its branches.
    paths = np.full((2, disparities + 2, lanes), 200, np.uint8)
    least = np.empty((2, lanes), np.uint8)
    for backward in (False, True):
        paths[0, 1:-1] = 0
        least[0] = 0
        for step in range(lines):
            line = lines - 1 - step if backward else step
            old, new = paths[step & 1], paths[1 - (step & 1)]
            old_least, new_least = least[step & 1], least[1 - (step & 1)]
            jump = jumps[max(0, min(line if backward else line - 1, lines - 2))]
            new_least[:] = 255
            for d in range(disparities):
                for n in range(lanes):
                    slant = np.uint8(min(old[d, n], old[d + 2, n]) + SLANT)
                    before = min(np.uint8(min(old[d + 1, n], slant) - old_least[n]), jump[n])
                    path = np.uint8(before + costs[line, d, n])
                    new[d + 1, n] = path
                    new_least[n] = min(new_least[n], path)
                    if backward:
                        costs[line, d, n] = np.uint8(forward[line, d, n] + before) >> 2
                    else:
                        forward[line, d, n] = path


@compiled
def _winners(costs: Pixels) -> Pixels:
    """The cheapest disparity of each pixel; of equals the farthest."""
    lines, disparities, lanes = costs.shape
    winners = np.zeros((lines, lanes), np.uint8)
    least = np.empty(lanes, np.uint8)
    for line in range(lines):
        least[:] = 255
        for d in range(disparities):
            for n in range(lanes):
                cost = costs[line, d, n]
                winners[line, n] = np.uint8(d) if cost < least[n] else winners[line, n]
                least[n] = min(least[n], cost)
    return winners


@compiled
def _fractions(left: Pixels, right: Pixels, whole: Pixels) -> Floats:
    """(height, width, 2): each pixel's disparity after one Lucas-Kanade step, times a weight for
    its slope; and that weight."""
    height, width = whole.shape
    sums = np.zeros((height, width, 2), np.float32)
    for y in range(height):
        for x in range(1, width - 1):
            there = x - np.int64(whole[y, x])
            if there < 1:
                continue
            slope = (float(left[y, x + 1]) - left[y, x - 1]) / 4
            slope += (float(right[y, there + 1]) - right[y, there - 1]) / 4
            step = (float(right[y, there]) - left[y, x]) * slope / (slope * slope + 1)
            weight = min(slope * slope, 100) + 1
            sums[y, x, 0] = weight * (whole[y, x] + min(max(step, -1), 1))
            sums[y, x, 1] = weight
    return sums


@compiled
def _agreed(whole: Pixels, from_right: Pixels, sums: Floats) -> Floats:
    height, width = whole.shape
    disparity = np.full((height, width), np.nan, np.float32)
    for y in range(height):
        for x in range(width):
            d = np.int64(whole[y, x])
            if d <= x and abs(from_right[y, x - d] - d) <= 1:
                fine = sums[y, x, 0] / sums[y, x, 1]
                disparity[y, x] = fine if abs(fine - d) < 1 else d
    return disparity
