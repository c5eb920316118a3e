"""Finds the object at the end of an arm."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.attention.depth_map import DepthMap
from visual_memory_ros.morphology import inner_radii

SLICE = 0.015
"""Metres of arm in each step of its profile."""
GRIP_LENGTH = 0.13
"""Metres from the tip that hold the object, where it is no thicker than the arm."""
DEPTH_OF_FIGURE = 0.14
"""Metres before and behind the object that belong to the hypothesis."""


@dataclass(frozen=True)
class Region:
    """One candidate for attention, in the overview's pixels."""

    figure: Mask
    """The blob, as far as it is about as distant as the object."""
    weights: Floats
    """Over the head (the blob from the wrist on) its squared thickness, and zero elsewhere."""
    centre: tuple[float, float]
    """Of the box around the head."""
    middle: tuple[float, float]
    """The centre of `weights`: the best guess at the object's own."""
    extent: float
    """The longer side of the box around the head."""
    distance: float
    held: bool


def find_region(blob: Mask, depth: DepthMap, max_size: float) -> Region:
    rows, columns = np.nonzero(blob)
    points = depth.points(rows, columns)
    z, radii = points[2], inner_radii(blob)[blob]
    root = _root(points, radii, depth.at_border(rows, columns), max_size)
    head = np.ones(len(z), np.bool_)
    if root is not None:
        reach = _distances(points, points[:, root].mean(axis=1))
        distance = float(np.median(z[reach >= reach.max() - GRIP_LENGTH]))
        off = np.abs(z - distance)
        level = off <= max(1.5 * DEPTH_OF_FIGURE, off.min())
        pixel = distance / depth.pinhole.fx
        along = np.hypot(columns - columns[root].mean(), rows - rows[root].mean()) * pixel
        from_tip = along[level].max() - along
        head = level & (from_tip <= _head_length(from_tip[level], pixel, max_size))
    rows, columns, z, weights = rows[head], columns[head], z[head], radii[head] ** 2
    distance = float(np.median(z[weights >= weights.mean() * 0.99]))
    painted = np.zeros(blob.shape, np.float32)
    painted[rows, columns] = weights
    return Region(
        figure=blob & (np.abs(depth.metres - distance) <= DEPTH_OF_FIGURE),
        weights=painted,
        centre=(float(columns.min() + columns.max()) / 2, float(rows.min() + rows.max()) / 2),
        middle=(float(columns @ weights / weights.sum()), float(rows @ weights / weights.sum())),
        extent=float(max(np.ptp(columns), np.ptp(rows)) + 1),
        distance=distance,
        held=root is not None,
    )


def _root(points: Floats, radii: Floats, at_border: Mask, max_size: float) -> Mask | None:
    """The points where the arm comes in, if there is one."""
    bulk = points @ radii**2 / np.sum(radii**2)
    from_bulk = _distances(points, bulk)
    if np.count_nonzero(at_border) >= 3:
        # The object, too, may touch the border.
        end = np.argmax(from_bulk * at_border)
        return at_border & (_distances(points, points[:, end]) < 0.12)
    # An arm may end in view, behind the object or where its depth is lost: it is the end that
    # is farther away and thinner.
    from_one = _distances(points, points[:, np.argmax(from_bulk)])
    from_other = _distances(points, points[:, np.argmax(from_one)])
    if from_one.max() < max_size and np.ptp(points[2]) < 0.6 * max_size:
        return None

    def armlike(from_end: Floats) -> float:
        end = from_end < GRIP_LENGTH
        return float(points[2, end].mean() - 0.12 * radii[end].max() / radii.max())

    return max(from_one, from_other, key=armlike) < 0.04


def _distances(points: Floats, point: Floats) -> Floats:
    offsets = points - point[:, None]
    return cast("Floats", np.sqrt(np.einsum("ij,ij->j", offsets, offsets)))


def _head_length(from_tip: Floats, pixel: float, max_size: float) -> float:
    """Metres from the tip to the wrist: where the blob has narrowed to the arm's width."""
    step = max(SLICE, 1.5 * pixel)
    widths = np.bincount((from_tip / step).astype(np.intp)) * pixel**2 / step
    widths = np.convolve(widths, [0.25, 0.5, 0.25])[1:-1]
    first = int(GRIP_LENGTH / 2 / step)
    # The last slices are cut short by the border.
    usable = widths[: min(len(widths) - 3, int(1.4 * max_size / step))]
    if len(usable) <= first + 1:
        return max_size
    widest = np.maximum.accumulate(usable)
    neck = first + int(np.argmin((usable / widest)[first:]))
    wide = np.flatnonzero(usable[:neck] > 1.3 * usable[neck] + 0.05 * widest[neck])
    if len(wide) == 0:
        return GRIP_LENGTH if len(widths) * step > 0.2 else max_size
    return float(np.clip((wide[-1] + 1.5) * step, 0.8 * GRIP_LENGTH, 1.2 * max_size))
