"""Compares views by their angle, after shrinking the directions in which one object varies."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats

SPARE_DIRECTIONS = 16
POWER_ITERATIONS = 2
ROWS_PER_STRETCH = 1_024


@dataclass(frozen=True)
class Whitening:
    """The identity but for R directions, so that it also serves objects that it has not seen."""

    directions: Floats
    """(R, F) Orthonormal."""
    gains: Floats
    """(R,) Above 0, and up to 1."""

    @classmethod
    def identity(cls, size: int) -> "Whitening":
        return cls(np.empty((0, size), np.float32), np.empty(0, np.float32))

    def apply(self, rows: Floats, power: int = 1) -> Floats:
        """A power of -1 undoes it."""
        return rows + ((rows @ self.directions.T) * (self.gains**power - 1)) @ self.directions


@dataclass(frozen=True)
class Metric:
    centre: Floats
    """(F,) The raw vector from which angles are taken."""
    scales: Floats
    """(F,)"""
    whitenings: tuple[Whitening, ...]

    def offsets(self, vectors: Floats) -> Floats:
        rows = (vectors - self.centre) * self.scales
        for whitening in self.whitenings:
            rows = whitening.apply(rows)
        return rows

    def points(self, vectors: Floats) -> Floats:
        """Unit rows: the product of two is their similarity, from -1 to 1."""
        rows = self.offsets(vectors)
        return rows / lengths(rows)

    def vectors(self, offsets: Floats) -> Floats:
        """The inverse of `offsets`."""
        for whitening in reversed(self.whitenings):
            offsets = whitening.apply(offsets, -1)
        return offsets / self.scales + self.centre


def lengths(rows: Floats) -> Floats:
    norms: Floats = np.sqrt(np.einsum("...j,...j->...", rows, rows))[..., None] + np.float32(1e-9)
    return norms


def fit_whitening(
    residuals: Floats, rank: int, floor: float, rng: np.random.Generator
) -> Generator[None, None, Whitening]:
    """Whitens `covariance + floor * I` in the chief directions of (n, F) residuals.

    These come from subspace iteration (Halko, Martinsson and Tropp 2011), in O(n F rank).
    """
    count, size = residuals.shape
    basis = rng.standard_normal((min(rank + SPARE_DIRECTIONS, count), size), np.float32)
    for _ in range(POWER_ITERATIONS):
        spanning = np.zeros_like(basis)
        for start in range(0, count, ROWS_PER_STRETCH):
            rows = residuals[start : start + ROWS_PER_STRETCH]
            spanning += (basis @ rows.T) @ rows
            yield
        squares, turns = _principal_axes(spanning)
        basis = ((turns / np.sqrt(squares)[:, None]) @ spanning).astype(np.float32)
        yield
    squares, turns = _principal_axes(basis @ residuals.T)
    gains = np.sqrt(floor / (floor + squares[:rank] / count))
    return Whitening((turns[:rank] @ basis).astype(np.float32), gains.astype(np.float32))


def _principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of `rows @ rows.T` above rounding, largest first, and eigenvectors as rows."""
    precise = rows.astype(np.float64)
    squares, axes = np.linalg.eigh(precise @ precise.T)
    kept = np.flatnonzero(squares > 1e-10 * squares.max(initial=1e-10))[::-1]
    return squares[kept], axes.T[kept]
