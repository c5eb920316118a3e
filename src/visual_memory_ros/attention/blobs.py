"""Connected things in the overview, and the choice of one among them."""

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.attention.depth_map import DepthMap
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.surfaces import on_surfaces
from visual_memory_ros.compiled import compiled
from visual_memory_ros.median import median
from visual_memory_ros.morphology import coordinates, grow, inner_radii, shrink

MIN_AREA = 0.0012
"""Square metres: a matchbox."""
MIN_PIXELS = 30
MAX_CANDIDATES = 5
CLEARANCE = 0.12
"""Metres by which a held object is nearer than the middle of the body behind it."""


def near_blobs(depth: DepthMap, parameters: AttentionParameters) -> tuple[list[Mask], Mask]:
    """The things in range that are no table, wall or body; and the tables and walls."""
    metres = depth.metres
    near = (metres > 0.8 * parameters.min_distance) & (metres < parameters.max_distance)
    if np.count_nonzero(near) < MIN_PIXELS:
        return [], np.zeros_like(near)
    # Only the edge of a table or the front of a body may reach into the range.
    limit, size = 1.3 * parameters.max_distance, parameters.max_object_size
    surfaces, slipped = on_surfaces(depth, limit, size)
    near &= ~surfaces
    about = (metres < limit) & ~surfaces
    if np.sum(metres[about] ** 2) > (0.8 * size * depth.pinhole.fx) ** 2:
        # Closing bridges the shadow that a held object casts on the body behind it.
        for silhouette in flat_blobs(shrink(grow(about, 4), 4)):
            if cut := _before_bulk(silhouette, silhouette & about, depth, size):
                near &= ~(silhouette & (metres > cut))
    steps = depth.steps()
    blobs = []
    for mask in _parts(depth, steps, near):
        cut = _before_bulk(mask, mask, depth, size) or _before_root(mask, depth)
        blobs += _parts(depth, steps, mask & (metres < cut)) if cut else [mask]
    return [b for b in blobs if np.count_nonzero(b & ~slipped) > 0.2 * b.sum()], surfaces


def flat_blobs(figure: Mask) -> list[Mask]:
    """The largest connected parts of `figure`."""
    flat = np.ones(figure.shape, np.float32)
    labels, sizes = _label(flat, flat, figure)
    return [labels == part for part in _largest(sizes, 2 * MIN_PIXELS)]


def _before_bulk(silhouette: Mask, measured: Mask, depth: DepthMap, size: float) -> float | None:
    """If a thing is too thick for an object, the distance within which it may be holding one."""
    if not measured.any():
        return None
    distance = float(median(depth.metres[measured]))
    thickness = 2 * inner_radii(silhouette).max() * distance / depth.pinhole.fx
    return distance - CLEARANCE if thickness > size else None


def _before_root(mask: Mask, depth: DepthMap) -> float | None:
    """If a thing leaves the image far behind its front, the distance that parts the two."""
    rows, columns = coordinates(mask)
    z = depth.metres[rows, columns]
    leaving = z[depth.at_border(rows, columns)]
    if len(leaving) == 0 or leaving.min() < z.min() + 0.3:
        return None
    return float(leaving.min()) - CLEARANCE


def _parts(depth: DepthMap, steps: Floats, allowed: Mask) -> list[Mask]:
    labels, sizes = _label(depth.metres, steps, allowed)
    masks = [labels == part for part in _largest(sizes, MIN_PIXELS)]
    least = MIN_AREA * depth.pinhole.fx**2
    # False matches come as streaks.
    return [m for m in masks if np.sum(depth.metres[m] ** 2) > least and shrink(m, 2).any()]


def _largest(sizes: NDArray[np.int32], least: int) -> list[int]:
    order = np.argsort(-sizes, kind="stable")[:MAX_CANDIDATES]
    return [int(part) for part in order if sizes[part] >= least]


@compiled
def _label(
    depth: Floats, steps: Floats, allowed: Mask
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Flood fill that stops at steps in depth: a label for each pixel (0: none), and the sizes."""
    height, width = depth.shape
    labels = np.zeros((height, width), np.int32)
    sizes = np.zeros(height * width + 1, np.int32)
    stack = np.empty(height * width, np.int32)
    count = 0
    for row in range(height):
        for column in range(width):
            if not allowed[row, column] or labels[row, column]:
                continue
            count += 1
            labels[row, column] = count
            stack[0] = row * width + column
            waiting = 1
            while waiting:
                waiting -= 1
                y, x = divmod(stack[waiting], width)
                sizes[count] += 1
                for down, across in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                    v, u = y + down, x + across
                    if 0 <= v < height and 0 <= u < width and np.isnan(depth[v, u]):
                        v, u = v + down, u + across  # Depth often fails along a finger's edge.
                    inside = 0 <= v < height and 0 <= u < width
                    if not inside or labels[v, u] or not allowed[v, u]:
                        continue
                    if abs(depth[v, u] - depth[y, x]) < steps[y, x]:
                        labels[v, u] = count
                        stack[waiting] = v * width + u
                        waiting += 1
    return labels, sizes[: count + 1]
