"""Finds the object at the end of an arm."""

from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.attention.blobs import Blob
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
    head: Mask
    """The object and the fingers: the figure without the arm."""
    centre: tuple[float, float]
    extent: float
    """The longer side of the box around `head`."""
    distance: float
    held: bool


def find_region(blob: Blob, depth_map: DepthMap, max_size: float) -> Region:
    depth, pinhole = depth_map.metres, depth_map.pinhole
    rows, columns = np.nonzero(blob.mask)
    z = depth[rows, columns]
    anchors = np.flatnonzero(blob.anchors[rows, columns])
    held = len(anchors) >= 3
    head = np.ones(len(z), np.bool_)
    distance = float(np.median(z))
    if held:
        points = np.column_stack(
            [(columns - pinhole.cx) * z / pinhole.fx, (rows - pinhole.cy) * z / pinhole.fy, z]
        )
        root = _root(points, anchors, inner_radii(blob.mask)[rows, columns])
        reach = np.linalg.norm(points - points[root].mean(axis=0), axis=1)
        distance = float(np.median(z[reach >= np.percentile(reach, 98) - GRIP_LENGTH]))
        level = np.abs(z - distance) <= max(DEPTH_OF_FIGURE, np.abs(z - distance).min())
        pixel = distance / pinhole.fx
        along = np.hypot(columns - columns[root].mean(), rows - rows[root].mean()) * pixel
        from_tip = along[level].max() - along
        head = level & (from_tip <= _head_length(from_tip[level], pixel, max_size))
    left, right = columns[head].min(), columns[head].max()
    top, bottom = rows[head].min(), rows[head].max()
    head_mask = np.zeros_like(blob.mask)
    head_mask[rows[head], columns[head]] = True
    return Region(
        figure=head_mask | (blob.mask & (np.abs(depth - distance) < DEPTH_OF_FIGURE)),
        head=head_mask,
        centre=(float(left + right) / 2, float(top + bottom) / 2),
        extent=float(max(right - left, bottom - top) + 1),
        distance=distance,
        held=held,
    )


def _root(points: Floats, anchors: Ids, radii: Floats) -> Ids:
    """The anchors where the arm comes in. The object, too, may touch the image's border."""
    middle = np.average(points, axis=0, weights=radii**2)
    farthest = anchors[np.argmax(np.linalg.norm(points[anchors] - middle, axis=1))]
    return anchors[np.linalg.norm(points[anchors] - points[farthest], axis=1) < 0.12]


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
