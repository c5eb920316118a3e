"""Finds the hand in a figure, by following the arm in from where it enters."""

from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.morphology import connected_to, inner_radii, shrink

SLICE = 3.0
WIDER = 1.6
MATCH = 3.0
SPREAD = np.array([0.22, 0.05, 0.06], np.float32)


@dataclass(frozen=True)
class Seeds:
    arm: Mask
    hand: Mask
    held: Mask
    prior: Floats


def tones(maps: Floats) -> Floats:
    blue, green, red = np.log(maps[:3] + np.float32(0.04))
    return np.stack([(red + green) / 2, red - green, green - blue])


def find_seeds(maps: Floats, figure: Mask, entry: Mask) -> Seeds | None:
    rows, columns = np.nonzero(figure)
    at_entry = entry[rows, columns]
    if at_entry.sum() < 4:
        return None
    points = np.column_stack([columns, rows]).astype(np.float32)
    root = points[at_entry].mean(axis=0)
    radii = inner_radii(figure)[rows, columns]
    radius = radii[at_entry].max()
    along = np.linalg.norm(points - root, axis=1)
    slices = (along / SLICE).astype(np.intp)
    widths = np.bincount(slices) / SLICE
    wide = np.flatnonzero(widths > WIDER * 2 * radius)
    end = min(wide[0] if len(wide) else len(widths), int(0.45 * len(widths)))
    end = max(end, 2)
    tone = tones(maps)[:, rows, columns].T
    sample = (slices >= end - 4) & (slices < end - 1) & (radii > 1.5)
    if not sample.any():
        return None
    colour = np.median(tone[sample], axis=0)
    unlike = np.linalg.norm((tone - colour) / SPREAD, axis=1)

    def paint(values: np.ndarray) -> np.ndarray:
        image = np.zeros(figure.shape, values.dtype)
        image[rows, columns] = values
        return image

    arm = paint(slices < end - 2)
    beyond = (along - end * SLICE) / (2 * radius)
    hand = connected_to(paint((unlike < MATCH) & (beyond < 0.7)), paint(sample))
    held = shrink(paint(((unlike > MATCH) | (beyond > 1.5)) & (beyond > 0)), 1)
    if not hand.any() or not held.any():
        return None
    return Seeds(arm, hand, held, paint(np.clip(beyond - 0.7, -0.3, 1).astype(np.float32) * 0.6))
