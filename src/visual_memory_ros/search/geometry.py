"""Places a found thing in space, from the depth under its mask."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from visual_memory_ros.arrays import Floats, Mask, Pixels, size_of
from visual_memory_ros.attention.depth.depth_map import DepthMap
from visual_memory_ros.attention.depth.surfaces import largest_plane
from visual_memory_ros.attention.rectification import Pinhole
from visual_memory_ros.camera.calibration import same_shape
from visual_memory_ros.features.view import ImageError
from visual_memory_ros.morphology import coordinates, grow, inner_radii, shrink
from visual_memory_ros.search.found import Found

Reals = NDArray[np.float64]

LONGEST_SIDE = 848
"""Pixels of depth that are looked at."""
LEAST_POINTS = 12
MOST_POINTS = 20_000
LEAST_KNOWN = 0.1
"""The share of a mask that must have depth."""
THICKNESS = 1.9
"""How far a centre lies behind the mean visible point, in mean distances from the outline. A
ball has 2, and a long cylinder 1.6."""
TRIMMED = 1.0
"""Percent of the points, at either end of an axis, that are taken for noise."""


def depth_map(
    depth: Floats | None, intrinsics: Sequence[float] | None, bgr: Pixels
) -> DepthMap | None:
    """Checks what a caller gives. The depth may be the image's scaled."""
    if depth is None:
        return None
    if not isinstance(depth, np.ndarray) or depth.ndim != 2 or depth.dtype.kind != "f":
        raise ImageError(
            "the depth is no 2-D array of floats; pass float32 metres, not millimetres"
        )
    if not (depth.size and same_shape(size_of(depth), size_of(bgr))):
        raise ImageError(
            "the depth ({}x{}) is not registered to the image ({}x{})".format(
                *size_of(depth), *size_of(bgr)
            )
        )
    lens = np.array(() if intrinsics is None else intrinsics, np.float64)
    if lens.shape != (4,) or not np.isfinite(lens).all() or lens[:2].min() <= 0:
        raise ImageError("depth needs the image's intrinsics: fx, fy, cx and cy, in pixels")
    if (scale := LONGEST_SIDE / max(depth.shape)) < 1:
        size = [max(1, round(side * scale)) for side in size_of(depth)]
        depth = np.asarray(
            cv2.resize(depth.astype(np.float32), size, interpolation=cv2.INTER_NEAREST)
        )
    metres = np.where((depth > 0) & (depth < np.inf), depth, np.nan).astype(np.float32)
    if (known := metres[::8, ::8][metres[::8, ::8] > 0]).size and np.median(known) > 50:
        raise ImageError("the depth is mostly beyond 50 m; pass metres, not millimetres")
    return DepthMap(metres, Pinhole(*lens.tolist()).resized(size_of(bgr), size_of(depth)))


def located(things: list[Found], depth: DepthMap | None) -> list[Found]:
    """Each with its place, size and points, where it has depth."""
    return [_located(found, depth) for found in things] if depth else things


def _located(found: Found, depth: DepthMap) -> Found:
    """A camera sees one side. The other is taken to mirror it through the centre."""
    cover = cv2.resize(
        found.mask.view(np.uint8), size_of(depth.metres), None, 0, 0, cv2.INTER_NEAREST
    )
    mask = cover.view(np.bool_)
    radii = inner_radii(mask)[mask]
    if (points := _own_points(mask, float(radii.max(initial=0)), depth)) is None:
        return found
    centre = _centre(mask, float(radii.mean()), points, depth.pinhole)
    offsets = np.r_[points - centre, centre - points]
    axes = _axes(offsets, _up(mask, depth))
    size = 2 * np.percentile(offsets @ axes, 100 - TRIMMED, axis=0)
    return _with(found, centre, Rotation.from_matrix(axes), points, size=tuple(size.tolist()))


def moved(found: Found, rotation: Sequence[float], translation: Sequence[float]) -> Found:
    """In another frame, given the optical frame's quaternion and origin there."""
    if found.points is None:
        return found
    turn = Rotation.from_quat(rotation)
    centre, points = (turn.apply(one) + translation for one in (found.position, found.points))
    return _with(found, centre, turn * Rotation.from_quat(found.orientation), points, found.size)


def _with(
    found: Found, centre: Reals, turn: Rotation, points: Reals, size: tuple[float, ...] | None
) -> Found:
    pose = {"position": tuple(centre.tolist()), "orientation": tuple(turn.as_quat().tolist())}
    return replace(found, **pose, size=size, points=points.astype(np.float32))  # type: ignore[arg-type]


def _own_points(mask: Mask, radius: float, depth: DepthMap) -> Reals | None:
    """Without the rim, whose depth may be that of the ground or of a neighbour."""
    inner = shrink(mask, max(1, round(0.12 * radius)))
    rows, columns = coordinates(inner & (depth.metres > 0))
    if len(rows) < max(LEAST_POINTS, LEAST_KNOWN * np.count_nonzero(inner)):
        return None
    step = -(-len(rows) // MOST_POINTS)
    points = depth.points(rows[::step], columns[::step]).T.astype(np.float64)
    middle = np.quantile(points[:, 2], 0.5, method="nearest")
    reach = 0.7 * max(np.ptp(rows), np.ptp(columns)) * middle / depth.pinhole.fx
    return np.asarray(points[np.abs(points[:, 2] - middle) <= reach])


def _centre(mask: Mask, mean_radius: float, points: Reals, lens: Pinhole) -> Reals:
    rows, columns = coordinates(mask)
    middle = [(float(one.min()) + one.max() + one.mean()) / 3 for one in (columns, rows)]
    front = points[:, 2].mean()
    behind = THICKNESS * mean_radius * front / lens.fx
    z = min(front + behind, np.percentile(points[:, 2], 100 - TRIMMED))
    return np.asarray(z * np.array([*lens.ray(*middle), 1]))


def _up(mask: Mask, depth: DepthMap) -> Reals | None:
    """The normal of the plane that most of the thing's surroundings lie in, if it faces up."""
    step = max(1, mask.shape[1] // 160)
    small = np.ascontiguousarray(mask[::step, ::step])
    around = grow(small, 14) & ~grow(small, 2) & (depth.metres[::step, ::step] > 0)
    points = depth.points(*(step * index for index in coordinates(around))).T
    if len(points) < 50:
        return None
    plane, inliers = largest_plane(points / points[:, 2:], np.reciprocal(points[:, 2]), depth.grain)
    if inliers.mean() < 0.35 or plane[1] < 0.3 * np.linalg.norm(plane):
        return None
    return np.asarray(-plane / np.linalg.norm(plane), np.float64)


def _axes(offsets: Reals, up: Reals | None) -> Reals:
    """As columns. With no table, the principal axes, the longest first."""
    if up is None:
        _, second, first = np.linalg.eigh(offsets.T @ offsets)[1].T
        return np.column_stack([first, second, np.cross(first, second)])
    right = np.cross([0, 0, 1.0] if abs(up[2]) < 0.9 else [0, -1.0, 0], up)
    right /= np.linalg.norm(right)
    angles = np.radians(np.arange(0, 180, 3))[:, None]
    lines = np.cos(angles) * right + np.sin(angles) * np.cross(up, right)
    some = offsets[:: max(1, len(offsets) // 2000)]
    widths = np.percentile(np.abs(some @ lines.T), 100 - 2 * TRIMMED, axis=0)
    across = np.roll(widths, len(widths) // 2)
    longest = lines[np.argmin(np.where(widths >= across, widths * across, np.inf))]
    return np.column_stack([longest, np.cross(up, longest), up])
