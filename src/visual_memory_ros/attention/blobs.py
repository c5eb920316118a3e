"""Connected things in the overview, and the choice of one among them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.rectification import Pinhole
from visual_memory_ros.attention.surfaces import on_surfaces
from visual_memory_ros.compiled import compiled
from visual_memory_ros.morphology import inner_radii

MIN_AREA = 0.0012
"""Square metres: a matchbox."""
MIN_PIXELS = 30
MAX_CANDIDATES = 5
DEPTH_STEP = 0.04
"""Neighbours further apart than this share of their depth belong to different things."""
CLEARANCE = 0.07
"""Metres by which a held object is nearer than the body behind it."""


@dataclass(frozen=True)
class Blob:
    """An object, with the hand and arm if it is held."""

    mask: Mask
    anchors: Mask
    """Its pixels where it runs on: out of the image, out of range, or into a body."""


def near_blobs(depth: Floats, pinhole: Pinhole, parameters: AttentionParameters) -> list[Blob]:
    """The things in range that are no table, wall or body."""
    near = (depth > parameters.min_distance * 0.8) & (depth < parameters.max_distance)
    if np.count_nonzero(near) < MIN_PIXELS:
        return []
    surfaces = on_surfaces(depth, pinhole, parameters.max_distance, parameters.max_object_size)
    free = np.where(surfaces, np.float32(np.nan), depth)
    blobs = []
    for mask in _parts(free, near & ~surfaces, pinhole):
        distances = depth[mask]
        radii = inner_radii(mask)[mask] * distances / pinhole.fx
        bulk = radii > parameters.max_object_size / 2
        if bulk.any():
            before = mask & (depth < np.percentile(distances[bulk], 20) - CLEARANCE)
            parts = _parts(free, before, pinhole)
        else:
            parts = [mask]
        blobs += [Blob(part, runs_on(part, free)) for part in parts]
    return blobs


def flat_blobs(figure: Mask) -> list[Blob]:
    """The largest connected parts of `figure`, for a camera with no depth."""
    flat = np.ones(figure.shape, np.float32)
    labels, sizes = _label(flat, figure)
    masks = [labels == part for part in _largest(sizes, 2 * MIN_PIXELS)]
    return [Blob(mask, runs_on(mask, flat + ~mask)) for mask in masks]


def _parts(depth: Floats, allowed: Mask, pinhole: Pinhole) -> list[Mask]:
    labels, sizes = _label(depth, allowed)
    masks = [labels == part for part in _largest(sizes, MIN_PIXELS)]
    return [mask for mask in masks if np.sum(depth[mask] ** 2) > MIN_AREA * pinhole.fx**2]


def _largest(sizes: NDArray[np.int32], least: int) -> list[int]:
    order = np.argsort(-sizes, kind="stable")[:MAX_CANDIDATES]
    return [int(part) for part in order if sizes[part] >= least]


@compiled
def _label(depth: Floats, allowed: Mask) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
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
                    if abs(depth[v, u] - depth[y, x]) < DEPTH_STEP * depth[y, x]:
                        labels[v, u] = count
                        stack[waiting] = v * width + u
                        waiting += 1
    return labels, sizes[: count + 1]


@compiled
def runs_on(mask: Mask, depth: Floats) -> Mask:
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
                gentle = abs(depth[y + 2 * v, x + 2 * u] - depth[y, x]) < DEPTH_STEP * depth[y, x]
                if gentle and not mask[y + v, x + u] and not mask[y + 2 * v, x + 2 * u]:
                    anchors[y, x] = True
    return anchors
