"""Learned directions, which the `default` profile offers to cLVQ beside the raw features.

A view is described by its similarities to the taught views, measured in their leading principal
components. In that space each category gets the ridge direction that leads from the others (0) to
itself (1). The similarities are local, so a side view is judged by side views.
"""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Ids
from visual_memory_ros.memory.categories.material import Material
from visual_memory_ros.memory.categories.scope import unit

MAX_RANK = 128
RANK_PER_OBJECT = 8
SHARPNESS = 6.0
BREADTH = 0.02
"""The weight of a broad similarity, which decides where no taught view is near."""
RIDGE = 0.03
LEAST_SUPPORT = 1e-3


@dataclass(frozen=True)
class Landmarks:
    """One channel's M taught views, in R components."""

    origin: Floats
    """(channel width,)"""
    axes: Floats
    """(R, channel width)"""
    places: Floats
    """(M, R)"""
    support: Floats
    """(M,) The direction that leads to 1 for every taught view."""

    def project(self, views: Floats, directions: Floats) -> Floats:
        """(n, G) along the (M, G) directions, as a share of what all taught views support."""
        near = _similarities(unit((unit(views) - self.origin) @ self.axes.T), self.places)
        return _shares(near @ directions, near @ self.support)


@dataclass(frozen=True)
class Directions:
    landmarks: Landmarks
    directions: Floats
    """(M, G)"""
    seen: Floats
    """(M, G) The taught views' projections."""
    unseen: Floats
    """(M, G) What those would be, had each view's whole object been left out."""


def learn_directions(
    material: Material, columns: slice, rng: np.random.Generator
) -> Generator[None, None, Directions]:
    views = unit(material.views[:, columns])
    origin = material.weights(np.ones(len(views), bool)) @ views
    views -= origin
    axes = yield from _components(views, RANK_PER_OBJECT * (int(material.objects.max()) + 2), rng)
    places = to_floats(to_bytes(unit(views @ axes.T)))
    near = _similarities(places, places)
    yield
    inverse = np.linalg.inv(near + RIDGE * np.eye(len(near), dtype=np.float32))
    yield
    targets = np.column_stack([material.labels > 0, np.ones(len(near))]).astype(np.float32)
    for place, labels in enumerate(material.labels.T):
        # A view that says nothing gets the value that the others predict, and so no weight.
        silent = np.flatnonzero(labels == 0)
        if len(silent):
            targets[silent, place] -= _surprise(
                inverse, silent, inverse[silent] @ targets[:, place]
            )
            yield
    solved = inverse @ targets
    seen, unseen = near @ solved, targets.copy()
    for thing in np.unique(material.objects):
        rows = np.flatnonzero(material.objects == thing)
        unseen[rows] -= _surprise(inverse, rows, solved[rows])
    return Directions(
        Landmarks(origin, axes, places, solved[:, -1]),
        solved[:, :-1],
        _shares(seen[:, :-1], seen[:, -1]),
        _shares(unseen[:, :-1], unseen[:, -1]),
    )


def to_bytes(rows: Floats) -> NDArray[np.int8]:
    """Keeps only each row's direction."""
    largest = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12)
    return np.asarray(np.rint(127 * rows / largest), np.int8)


def to_floats(rows: NDArray[np.int8]) -> Floats:
    return unit(rows.astype(np.float32))


def _components(
    views: Floats, rank: int, rng: np.random.Generator
) -> Generator[None, None, Floats]:
    """A basis of about the leading principal subspace, by power iteration."""
    rank = min(rank, MAX_RANK, *views.shape)
    axes = rng.standard_normal((views.shape[1], rank), np.float32)
    for _ in range(3):
        axes = np.linalg.qr(views.T @ (views @ axes))[0]
        yield
    return to_floats(to_bytes(axes.T))


def _similarities(places: Floats, landmarks: Floats) -> Floats:
    distances = 1 - places @ landmarks.T
    return np.asarray(np.exp(-SHARPNESS * distances) + BREADTH * np.exp(-distances), np.float32)


def _surprise(inverse: Floats, rows: Ids, solved: Floats) -> Floats:
    """The rows' targets less what all other rows predict for them, in closed form."""
    return np.asarray(np.linalg.solve(inverse[np.ix_(rows, rows)], solved), np.float32)


def _shares(projections: Floats, support: Floats) -> Floats:
    shares = projections / np.maximum(support, LEAST_SUPPORT)[:, None]
    return np.asarray(np.clip(shares, -0.5, 1.5), np.float32)
