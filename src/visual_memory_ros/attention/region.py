"""Finds the object at the end of an arm."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.attention.depth_map import DepthMap
from visual_memory_ros.median import median
from visual_memory_ros.morphology import coordinates, inner_radii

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


def held_region(blob: Mask, depth: DepthMap, max_size: float) -> Region:
    """For a blob that may be an arm with the object at its tip."""
    rows, columns = coordinates(blob)
    points, radii = depth.points(rows, columns), inner_radii(blob)
    root = _root(points, radii[rows, columns], depth.at_border(rows, columns), max_size)
    if root is None:
        return whole_region(blob, depth)
    reach = _distances(points, points[:, root].mean(axis=1))
    # Not the very farthest: false depths trail from an outline in thin streaks.
    tip = np.sort(reach)[int(0.93 * (len(reach) - 1))]
    distance = float(median(points[2, reach >= tip - 0.7 * GRIP_LENGTH]))
    off = np.abs(points[2] - distance)
    level = off <= max(1.5 * DEPTH_OF_FIGURE, off.min())
    pixel = distance / depth.pinhole.fx
    along = np.hypot(columns - columns[root].mean(), rows - rows[root].mean()) * pixel
    from_tip = along[level].max() - along
    head = level & (from_tip <= _head_length(from_tip[level], pixel, max_size))
    return _region(blob, depth, radii, rows[head], columns[head], held=True)


def whole_region(blob: Mask, depth: DepthMap) -> Region:
    rows, columns = coordinates(blob)
    return _region(blob, depth, inner_radii(blob), rows, columns, held=False)


def _region(
    blob: Mask, depth: DepthMap, radii: Floats, rows: Ids, columns: Ids, *, held: bool
) -> Region:
    """`rows` and `columns` are the head's."""
    weights = radii[rows, columns] ** 2
    thick = depth.metres[rows, columns][weights >= 0.99 * weights.mean()]
    distance = float(median(thick))
    painted = np.zeros(blob.shape, np.float32)
    painted[rows, columns] = weights
    return Region(
        figure=blob & (np.abs(depth.metres - distance) <= DEPTH_OF_FIGURE),
        weights=painted,
        centre=(float(columns.min() + columns.max()) / 2, float(rows.min() + rows.max()) / 2),
        middle=(float(columns @ weights / weights.sum()), float(rows @ weights / weights.sum())),
        extent=float(max(np.ptp(columns), np.ptp(rows)) + 1),
        distance=distance,
        held=held,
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
    narrowing = usable / widest
    # A waist of the object is followed by more object, or by the hand; a wrist only by the arm.
    follows = np.maximum.accumulate(usable[::-1])[::-1]
    wrists = first + np.flatnonzero(((narrowing < 0.65) & (follows < 1.6 * usable))[first:])
    start, stop = (wrists[0], wrists[0] + 7) if len(wrists) else (first, len(usable))
    neck = start + int(np.argmin(narrowing[start:stop]))
    wide = np.flatnonzero(usable[:neck] > 1.3 * usable[neck] + 0.05 * widest[neck])
    if len(wide) == 0:
        return GRIP_LENGTH if len(widths) * step > 0.2 else max_size
    return float(np.clip((wide[-1] + 1.5) * step, 0.8 * GRIP_LENGTH, 1.2 * max_size))
