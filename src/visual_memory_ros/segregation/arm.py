"""Follows the arm in from where it enters the crop, past any sleeve, to the hand."""

from dataclasses import dataclass

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.morphology import grow, inner_radii

SLICE = 2.5
"""Pixels of arm in each step along it."""
PALM = 1.9
"""Times the arm's width that a hand can have; anything wider is the object."""
ALIKE = np.array([0.25, 0.09, 0.09], np.float32)
"""Differences of tone within one material."""
SKIN = np.array([0.33, 0.24], np.float32)
SKIN_SPREAD = np.array([0.2, 0.2], np.float32)
"""Log red/green and green/blue of any skin in any light. It only tells a hand from a sleeve."""


@dataclass(frozen=True)
class Arm:
    """Arrays have one entry for each pixel of the figure."""

    past_wrist: Floats
    """In widths of the arm, from the start of the hand's material that is still in the limb."""
    past_limb: Floats
    """In widths of the arm, from where the limb meets something else."""
    sample: Mask
    """Pixels that show the hand's skin or glove."""
    thickness: Floats
    """The distance from the figure's outline, in half widths of the arm."""


def entries(figure: Mask, relief: Floats) -> Mask:
    """Where the figure runs on: out of the crop, or away in depth towards a body."""
    rim = np.ones_like(figure)
    rim[2:-2, 2:-2] = False
    away = np.abs(relief)
    receding = (away > 0.09) & grow(~figure & (away > 0.12) & (away < 0.2), 3)
    return figure & (rim | receding)


def follow_arm(figure: Mask, entry: Mask, tones: Floats) -> Arm | None:
    """None if nothing like an arm comes in. `tones` is (pixels of the figure, 3)."""
    rows, columns = np.nonzero(figure)
    points = np.column_stack([columns, rows]).astype(np.float32)
    radii = inner_radii(figure)[figure]
    root = _root(entry, figure, points, radii)
    if root is None:
        return None
    along = _along(points, root)
    slices = (along / SLICE).astype(np.intp)
    thickest = np.zeros(slices.max() + 1, np.float32)
    np.maximum.at(thickest, slices, radii)
    radius = max(float(np.median(thickest[:6])), 3.0)
    wide = np.flatnonzero(np.bincount(slices) > PALM * 2 * radius * SLICE)
    limb = min(wide[0] if len(wide) else len(thickest), int(0.7 * len(thickest)))
    core = radii > 0.5 * thickest[slices]
    runs = _materials(tones[core], slices[core], max(limb, 2))
    first, last = _hand_among(runs, tones, slices, radius)
    sample = (slices >= first) & (slices < last) & (radii > 0.3 * thickest[slices])
    if np.count_nonzero(sample) < 8:
        return None
    width = np.float32(2 * radius)
    return Arm(
        (along - first * SLICE) / width, (along - last * SLICE) / width, sample, radii / radius
    )


def _root(entry: Mask, figure: Mask, points: Floats, radii: Floats) -> Floats | None:
    """The middle of the entry farthest from the figure's bulk: the object, too, may have one."""
    count, labels = cv2.connectedComponents(grow(entry, 2).view(np.uint8))
    members = np.where(entry[figure], labels[figure], 0)
    middle = np.average(points, axis=0, weights=radii)
    parts = [points[members == label] for label in range(1, count)]
    largest = max(map(len, parts), default=0)
    roots = [part.mean(axis=0) for part in parts if len(part) >= max(10, largest / 3)]
    return max(roots, key=lambda root: float(np.linalg.norm(root - middle)), default=None)


def _along(points: Floats, root: Floats) -> Floats:
    """The distance from a point well behind the root, so that equal distances cross the arm."""
    offsets = points - root
    near = np.hypot(*offsets.T) < 40
    direction = offsets[near].mean(axis=0) if near.any() else offsets.mean(axis=0)
    offsets += 60 * direction / max(np.linalg.norm(direction), 1e-3)
    distances = np.hypot(*offsets.T)
    return (distances - distances.min()).astype(np.float32)


def _materials(tones: Floats, slices: np.ndarray, limb: int) -> list[tuple[int, int, Floats]]:
    """Runs of slices with one tone: the first, the one after the last, and the tone."""
    counts = np.bincount(slices, minlength=limb)[:limb]
    sums = np.column_stack([np.bincount(slices, tone, limb)[:limb] for tone in tones.T])
    means = (sums / np.maximum(counts, 1)[:, None]).astype(np.float32)
    scaled = (means / ALIKE).tolist()
    runs, first = [], 0
    for index in range(1, limb + 1):
        before = scaled[max(first, index - 3)]
        if index == limb or np.hypot.reduce(np.subtract(scaled[index], before)) > 1:
            if index - first >= 2 or (index == limb and not runs):
                runs.append((first, index, means[(first + index) // 2]))
            first = index
    return runs


def _hand_among(
    runs: list[tuple[int, int, Floats]], tones: Floats, slices: np.ndarray, radius: float
) -> tuple[int, int]:
    """The hand is skin if any is; and it is the last material that has something else beyond."""

    def merit(run: tuple[int, int, Floats]) -> float:
        first, last, tone = run
        skin = 3 / (1 + float(np.sum(((tone[1:] - SKIN) / SKIN_SPREAD) ** 2)) ** 2)
        unlike = np.linalg.norm((tones[slices >= first] - tone) / ALIKE, axis=1) > 1.5
        holds_something = min(1.0, np.count_nonzero(unlike) / (3 * radius**2))
        length = min(1.0, (last - first) * SLICE / radius)
        return skin + 1.5 * holds_something + length + 0.5 * (first > runs[0][0]) * holds_something

    return max(runs, key=merit)[:2] if len(runs) > 1 else runs[0][:2]
