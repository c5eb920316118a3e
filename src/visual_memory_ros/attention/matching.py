"""Semi-global stereo matching whose depth edges follow the image's edges.

Costs are gathered along the rows and then, from that result, along the columns, so every pixel
hears from the whole image. Volumes are bytes, with the axis that is not being swept last: each
step then handles a whole row or column in a few vector instructions.
"""

from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.compiled import compiled

LANES = 32
CAPS = np.array([24, 26, 18], np.uint8)
"""The most that each signal adds to a cost. With two jumps, their sum must fit in a byte."""
SLANT = np.uint8(8)
"""The penalty for a step of one disparity."""
JUMPS = np.maximum(72 / (1 + (np.arange(256) / 8) ** 2), 12).astype(np.uint8)
"""The penalty for a larger step, by the contrast between the two pixels."""


def match(left: Pixels, right: Pixels, disparities: int) -> Floats:
    """Disparity in pixels of each pixel of the grey `left`; NaN where the two eyes disagree."""
    seen_from_left = _best_disparities(left, right, disparities)
    seen_from_right = _best_disparities(right[:, ::-1], left[:, ::-1], disparities)[:, ::-1]
    return _refine(left, right, seen_from_left, np.ascontiguousarray(seen_from_right))


def _best_disparities(eye: Pixels, other: Pixels, disparities: int) -> Pixels:
    height, width = eye.shape
    eye, other = (
        cast(
            "Pixels",
            cv2.copyMakeBorder(each, 0, -height % LANES, 0, -width % LANES, cv2.BORDER_REPLICATE),
        )
        for each in (eye, other)
    )
    columns = cast("Pixels", cv2.transpose(eye))
    costs = _costs(
        _signals(columns), _signals(cast("Pixels", cv2.transpose(other))), disparities, CAPS
    )
    _sweep(costs, _jumps(columns), SLANT)
    turned = np.empty(costs.shape[::-1], np.uint8)
    for disparity in range(disparities):
        cv2.transpose(costs[:, disparity], turned[:, disparity])
    _sweep(turned[:height], _jumps(eye), SLANT)
    return _winners(turned[:height])[:, :width]


def _jumps(lines: Pixels) -> Pixels:
    """The penalty for a jump between each line and the next."""
    return cast("Pixels", cv2.LUT(cv2.absdiff(lines[1:], lines[:-1]), JUMPS))


def _signals(columns: Pixels) -> Pixels:
    """(3, width, height): half the brightness, and its slopes across and down."""
    slopes = [cv2.Sobel(columns, cv2.CV_8U, down, 1 - down, ksize=1, delta=128) for down in (0, 1)]
    return np.stack([columns >> 1, *slopes])


@compiled
def _costs(eye: Pixels, other: Pixels, disparities: int, caps: Pixels) -> Pixels:
    """(width, disparities, height): how unlike the signals are, each up to its cap."""
    signals, width, height = eye.shape
    costs = np.zeros((width, disparities, height), np.uint8)
    for x in range(width):
        for signal in range(signals):
            here, cap = eye[signal, x], caps[signal]
            for d in range(disparities):
                there, cost = other[signal, max(x - d, 0)], costs[x, d]
                # Beyond the other eye's border, a middling cost lets the neighbours decide.
                low = np.uint8(cap // 3 if d > x else 0)
                high = low if d > x else cap
                for y in range(height):
                    gap = np.uint8(max(here[y], there[y]) - min(here[y], there[y]))
                    cost[y] += max(min(gap, high), low)
    return costs


@compiled
def _sweep(costs: Pixels, jumps: Pixels, slant_cost: np.uint8) -> None:
    """Adds to (lines, disparities, lanes) the best paths from both ends, and scales them down."""
    lines, disparities, lanes = costs.shape
    forward = np.empty_like(costs)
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
                    slant = np.uint8(min(old[d, n], old[d + 2, n]) + slant_cost)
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


def _refine(left: Pixels, right: Pixels, whole: Pixels, from_right: Pixels) -> Floats:
    """Keeps what both eyes agree on, and finds the fraction of a pixel by least squares."""
    sums = cv2.blur(_fractions(left, right, np.ascontiguousarray(whole), from_right), (5, 5))
    return _combine(np.ascontiguousarray(whole), from_right, sums)


@compiled
def _fractions(left: Pixels, right: Pixels, whole: Pixels, from_right: Pixels) -> Floats:
    height, width = whole.shape
    sums = np.zeros((height, width, 2), np.float32)
    for y in range(height):
        for x in range(1, width - 1):
            there = x - whole[y, x]
            if there < 1:
                continue
            slope = (
                np.float32(left[y, x + 1])
                - left[y, x - 1]
                + right[y, there + 1]
                - right[y, there - 1]
            ) / 4
            error = np.float32(right[y, there]) - left[y, x]
            weight = min(slope * slope, 100) + 1
            sums[y, x, 0] = weight * (
                whole[y, x] + min(max(error * slope / (slope * slope + 1), -1), 1)
            )
            sums[y, x, 1] = weight
    return sums


@compiled
def _combine(whole: Pixels, from_right: Pixels, sums: Floats) -> Floats:
    height, width = whole.shape
    disparity = np.full((height, width), np.nan, np.float32)
    for y in range(height):
        for x in range(width):
            d = np.int64(whole[y, x])
            if d <= x and abs(from_right[y, x - d] - d) <= 1:
                fine = sums[y, x, 0] / sums[y, x, 1]
                disparity[y, x] = fine if abs(fine - d) < 1 else d
    return disparity
