"""Finds tables, walls and floors, which are near but are not objects."""

import numpy as np

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.attention.depth_map import DepthMap

STRIDE = 4
TRIALS = 48
TOLERANCE = 0.012
"""Metres from a plane within which a point lies on it."""


def on_surfaces(depth_map: DepthMap, max_distance: float, max_size: float) -> Mask:
    """The pixels on or behind up to three planes that are too large to be an object."""
    depth, pinhole = depth_map.metres, depth_map.pinhole
    rays_x = ((np.arange(depth.shape[1]) - pinhole.cx) / pinhole.fx).astype(np.float32)
    rays_y = ((np.arange(depth.shape[0]) - pinhole.cy) / pinhole.fy).astype(np.float32)
    # Beyond the range too, since only a table's edge may reach into it.
    rows, columns = np.nonzero(depth[::STRIDE, ::STRIDE] < 1.4 * max_distance)
    z = depth[rows * STRIDE, columns * STRIDE]
    points = np.column_stack([rays_x[columns * STRIDE] * z, rays_y[rows * STRIDE] * z, z])
    covered = np.zeros(depth.shape, np.bool_)
    patch = STRIDE**2 / (pinhole.fx * pinhole.fy)
    for _ in range(3):
        if len(points) < 12 or np.sum(points[:, 2] ** 2) * patch < 0.6 * max_size**2:
            break
        normal, offset, inliers = _largest_plane(points)
        if _is_large(points[inliers], offset, patch, max_size):
            slope = normal[0] * rays_x + normal[2] + normal[1] * rays_y[:, None]
            height = offset - slope * depth
            covered |= np.abs(height) < 1.5 * _tolerance(depth)
        points = points[~inliers]
    return covered


def _tolerance(depth: Floats) -> Floats:
    return TOLERANCE * np.maximum(1, depth / np.float32(0.7))


def _largest_plane(points: Floats) -> tuple[Floats, float, Mask]:
    """RANSAC, then least squares: the unit normal n, the offset d > 0 of n·x = d, the inliers."""
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, TRIALS))]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    normals /= np.maximum(lengths, 1e-9)
    tolerance = _tolerance(points[:, 2])
    fits = np.abs(normals @ points.T - np.sum(normals * a, axis=1, keepdims=True)) < tolerance
    inliers = fits[np.argmax(fits.sum(axis=1) * (lengths[:, 0] > 1e-9))]
    centre = points[inliers].mean(axis=0)
    spread = points[inliers] - centre
    normal = np.linalg.eigh(spread.T @ spread)[1][:, 0]
    normal *= np.sign(normal @ centre)
    offset = float(normal @ centre)
    return normal, offset, inliers | (np.abs(points @ normal - offset) < tolerance)


def _is_large(points: Floats, offset: float, patch: float, max_size: float) -> bool:
    if offset < 0.08:  # Seen edge-on, any strip of the image is a plane.
        return False
    area = np.sum(points[:, 2] ** 3) * patch / offset
    # A uniform strip of width w has a variance of w²/12.
    _, width, length = np.sqrt(12 * np.abs(np.linalg.eigvalsh(np.cov(points.T))))
    solid = area > 0.6 * width * length
    return bool(
        area > max_size**2 and length > 1.4 * max_size and (solid or area > 2 * max_size**2)
    )
