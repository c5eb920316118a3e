"""Compares views by their angle, after shrinking the directions in which one object varies."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats
from visual_memory_ros.memory.snapshot import Part

SPARE_DIRECTIONS = 16
POWER_ITERATIONS = 2
ROWS_PER_STRETCH = 1_024
SHORTEST = 0.25


@dataclass(frozen=True)
class Whitening:
    """The identity but for R directions, so that it also serves objects that it has not seen."""

    directions: Floats
    """(R, F) Orthonormal."""
    gains: Floats
    """(R,) Above 0, and up to 1."""

    def apply(self, rows: Floats, power: int = 1) -> Floats:
        """A power of -1 undoes it."""
        shifts: Floats = (rows @ self.directions.T) * (self.gains**power - 1)
        return rows + shifts @ self.directions


@dataclass(frozen=True)
class Metric:
    centre: Floats
    """(F,) The raw vector from which angles are taken."""
    usual_length: float
    """Of a prototype's offset."""
    whitenings: tuple[Whitening, ...] = ()

    def then(self, whitening: Whitening) -> "Metric":
        return replace(self, whitenings=(*self.whitenings, whitening))

    def offsets(self, vectors: Floats) -> Floats:
        rows = vectors - self.centre
        for whitening in self.whitenings:
            rows = whitening.apply(rows)
        return rows

    def points(self, vectors: Floats) -> Floats:
        """Unit rows: the product of two is their cosine."""
        return unit(self.offsets(vectors))

    def prototypes(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Their points, and the factors that turn a cosine with each into a similarity.

        Far from the centre all angles are small, those of strangers too.
        """
        rows = self.offsets(vectors)
        lengths = np.maximum(np.linalg.norm(rows, axis=1) / self.usual_length, SHORTEST)
        return unit(rows), lengths**-0.5

    def vectors(self, offsets: Floats) -> Floats:
        """The inverse of `offsets`."""
        for whitening in reversed(self.whitenings):
            offsets = whitening.apply(offsets, -1)
        return offsets + self.centre


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / (np.sqrt(np.einsum("ij,ij->i", rows, rows)) + np.float32(1e-9))[:, None]
    return scaled


def chief_directions(
    rows: Floats, rank: int, rng: np.random.Generator
) -> Generator[None, None, tuple[Floats, Floats]]:
    """Up to `rank` eigenvectors of `rows.T @ rows` as rows, and their eigenvalues, largest first.

    By subspace iteration (Halko, Martinsson and Tropp 2011), in O(n F rank) for (n, F) rows.
    """
    count, size = rows.shape
    basis = rng.standard_normal((min(rank + SPARE_DIRECTIONS, count), size), np.float32)
    for _ in range(POWER_ITERATIONS):
        spanning = np.zeros_like(basis)
        for start in range(0, count, ROWS_PER_STRETCH):
            stretch = rows[start : start + ROWS_PER_STRETCH]
            spanning += (basis @ stretch.T) @ stretch
            yield
        squares, turns = _principal_axes(spanning)
        basis = ((turns / np.sqrt(squares)[:, None]) @ spanning).astype(np.float32)
        yield
    squares, turns = _principal_axes(basis @ rows.T)
    return turns[:rank].astype(np.float32) @ basis, squares[:rank].astype(np.float32)


def _principal_axes(rows: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The eigenvalues of `rows @ rows.T` above rounding, largest first, and their vectors."""
    precise = rows.astype(np.float64)
    squares, axes = np.linalg.eigh(precise @ precise.T)
    kept = np.flatnonzero(squares > 1e-10 * squares.max(initial=1e-10))[::-1]
    return squares[kept], axes.T[kept]


def whitenings_of(arrays: Part) -> tuple[Whitening, ...]:
    spans = (slice(*ends) for ends in pairwise([0, *np.cumsum(arrays["ranks"]).tolist()]))
    return tuple(
        Whitening(unit(arrays["directions"][span].astype(np.float32)), arrays["gains"][span])
        for span in spans
        if span.stop > span.start
    )


def arrays_of(whitenings: Sequence[Whitening]) -> Part:
    """A byte is enough for each element of a direction, whose length is known to be 1."""
    rows = [np.rint(row * 127 / abs(row).max()) for each in whitenings for row in each.directions]
    return {
        "ranks": np.array([len(each.gains) for each in whitenings], np.int64),
        "directions": np.array(rows, np.int8),
        "gains": np.array([gain for each in whitenings for gain in each.gains], np.float32),
    }
