"""Connected things in the overview, and the choice of one among them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.attention.depth_map import DepthMap
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.surfaces import on_surfaces
from visual_memory_ros.compiled import compiled
from visual_memory_ros.morphology import inner_radii

MIN_AREA = 0.0012
"""Square metres: a matchbox."""
MIN_PIXELS = 30
MAX_CANDIDATES = 5
CLEARANCE = 0.07
"""Metres by which a held object is nearer than the body behind it."""


@dataclass(frozen=True)
class Blob:
    """An object, with the hand and arm if it is held."""

    mask: Mask
    anchors: Mask
    """Its pixels where it runs on: out of the image, out of range, or into a body."""


def near_blobs(depth: DepthMap, parameters: AttentionParameters) -> list[Blob]:
    """The things in range that are no table, wall or body."""
    near = (depth.metres > parameters.min_distance * 0.8) & (depth.metres < parameters.max_distance)
    if np.count_nonzero(near) < MIN_PIXELS:
        return []
    surfaces = on_surfaces(depth, parameters.max_distance, parameters.max_object_size)
    depth = replace(depth, metres=np.where(surfaces, np.float32(np.nan), depth.metres))
    steps = depth.steps()
    blobs = []
    for mask in _parts(depth, steps, near & ~surfaces):
        distances = depth.metres[mask]
        radii = inner_radii(mask)[mask] * distances / depth.pinhole.fx
        bulk = radii > parameters.max_object_size / 2
        parts = [mask]
        if bulk.any():
            before = mask & (depth.metres < np.percentile(distances[bulk], 20) - CLEARANCE)
            parts = _parts(depth, steps, before)
        blobs += [Blob(part, _runs_on(part, depth.metres, steps)) for part in parts]
    return blobs


def flat_blobs(figure: Mask) -> list[Blob]:
    """The largest connected parts of `figure`, for a camera with no depth."""
    flat = np.ones(figure.shape, np.float32)
    labels, sizes = _label(flat, flat, figure)
    masks = [labels == part for part in _largest(sizes, 2 * MIN_PIXELS)]
    return [Blob(mask, _runs_on(mask, flat, 0 * flat)) for mask in masks]


def _parts(depth: DepthMap, steps: Floats, allowed: Mask) -> list[Mask]:
    labels, sizes = _label(depth.metres, steps, allowed)
    masks = [labels == part for part in _largest(sizes, MIN_PIXELS)]
    least = MIN_AREA * depth.pinhole.fx**2
    return [mask for mask in masks if np.sum(depth.metres[mask] ** 2) > least]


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
                for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                    inside = 0 <= v < height and 0 <= u < width
                    if not inside or labels[v, u] or not allowed[v, u]:
                        continue
                    if abs(depth[v, u] - depth[y, x]) < steps[y, x]:
                        labels[v, u] = count
                        stack[waiting] = v * width + u
                        waiting += 1
    return labels, sizes[: count + 1]


@compiled
def _runs_on(mask: Mask, depth: Floats, steps: Floats) -> Mask:
    """The pixels of `mask` at the image's border, or with no step in depth to the outside."""
    height, width = mask.shape
    anchors = np.zeros((height, width), np.bool_)
    for y in range(height):
        for x in range(width):
            if not mask[y, x]:
                continue
            if min(y, x, height - 1 - y, width - 1 - x) < 3:
                anchors[y, x] = True
                continue
            for v, u in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                gentle = abs(depth[y + 2 * v, x + 2 * u] - depth[y, x]) < steps[y, x]
                if gentle and not mask[y + v, x + u] and not mask[y + 2 * v, x + 2 * u]:
                    anchors[y, x] = True
    return anchors
