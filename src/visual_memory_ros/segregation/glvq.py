"""Two-class GLVQ (Sato and Yamada, 1995) with a relevance matrix for each prototype (Schneider,
Biehl and Hammer, 2009). In: pixels' colours and positions, and two masks to learn from. Out: each
pixel's margin between the two.

A pixel x has the distance d = |Ω (x - w)|² from the prototype w with the matrix Ω. Training
lowers the relative distance μ = (d⁺ - d⁻) / (d⁺ + d⁻), where d⁺ belongs to the nearest prototype
of the pixel's class and d⁻ to the nearest of the other.
"""

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.compiled import compiled

MAPS = 5
PROTOTYPE_RATE = 0.02
RELEVANCE_RATE = 0.05
RENEWED = 2
"""Prototypes of each class that start again in every later frame, to take up new colours."""


class Glvq:
    """Learns one image, and goes on from there with the next frame of a track."""

    def __init__(self, prototypes_per_class: int) -> None:
        count = 2 * prototypes_per_class
        self._rng = np.random.default_rng(0)
        # The prototype is the last axis, so that all distances are found at once; the first
        # half belongs to the outside.
        self._prototypes = np.zeros((MAPS, count), np.float32)
        self._relevances = np.zeros((MAPS, MAPS, count), np.float32)
        self._wins = np.zeros(count, np.int64)
        self.is_trained = False

    def fit(self, maps: Floats, inside: Mask, outside: Mask, steps: int) -> None:
        """Trains on `steps` pixels, drawn in turn from two masks, neither of them empty."""
        pixels = maps.reshape(MAPS, -1)
        half = len(self._wins) // 2
        order = np.empty(steps // 2 * 2, np.int64)
        for side, mask in enumerate((outside, inside)):
            members = np.flatnonzero(mask)
            drawn = order[side::2] = members[self._rng.integers(len(members), size=steps // 2)]
            idle = np.argsort(self._wins[side * half : (side + 1) * half], kind="stable")
            fresh = side * half + (idle[:RENEWED] if self.is_trained else idle)
            self._prototypes[:, fresh] = pixels[:, drawn[-len(fresh) :]]
            self._relevances[:, :, fresh] = np.eye(MAPS)[:, :, None] / np.sqrt(MAPS)
        self._wins = _train(pixels, order, self._prototypes, self._relevances)
        self.is_trained = True

    def margins(self, maps: Floats, wanted: Mask) -> Floats:
        """The relative distance of `wanted` pixels, from -1 (outside) to 1 (inside); else 0."""
        margins = _margins(
            maps.reshape(MAPS, -1), wanted.ravel(), self._prototypes, self._relevances
        )
        return margins.reshape(wanted.shape)


@compiled
def _train(pixels: Floats, order: Ids, prototypes: Floats, relevances: Floats) -> Ids:
    """Even steps show the outside and odd ones the inside. Returns each prototype's wins."""
    count = prototypes.shape[1]
    half = count // 2
    wins = np.zeros(count, np.int64)
    offsets = np.empty((MAPS, count), np.float32)
    projected = np.empty((MAPS, count), np.float32)
    distances = np.empty(count, np.float32)
    for step in range(len(order)):
        for j in range(MAPS):
            value = pixels[j, order[step]]
            for k in range(count):
                offsets[j, k] = value - prototypes[j, k]
        distances[:] = 1e-9
        for i in range(MAPS):
            for k in range(count):
                total = np.float32(0)
                for j in range(MAPS):
                    total += relevances[i, j, k] * offsets[j, k]
                projected[i, k] = total
                distances[k] += total * total
        own = step % 2 * half
        right, wrong = own, half - own
        for k in range(1, half):
            right = own + k if distances[own + k] < distances[right] else right
            wrong = half - own + k if distances[half - own + k] < distances[wrong] else wrong
        wins[right] += 1
        both = distances[right] + distances[wrong]
        rate = np.float32(1 - 0.9 * step / len(order))
        for winner, pull in ((right, distances[wrong] / both), (wrong, -distances[right] / both)):
            norm = np.float32(0)
            for j in range(MAPS):
                towards = np.float32(0)
                change = np.float32(RELEVANCE_RATE) * rate * pull / both * offsets[j, winner]
                for i in range(MAPS):
                    towards += relevances[i, j, winner] * projected[i, winner]
                    relevances[i, j, winner] -= change * projected[i, winner]
                    norm += relevances[i, j, winner] ** 2
                prototypes[j, winner] += np.float32(PROTOTYPE_RATE * MAPS) * rate * pull * towards
            scale = np.float32(1) / np.sqrt(norm)
            for i in range(MAPS):
                for j in range(MAPS):
                    relevances[i, j, winner] *= scale
    return wins


@compiled
def _margins(pixels: Floats, wanted: Mask, prototypes: Floats, relevances: Floats) -> Floats:
    chosen = np.flatnonzero(wanted)
    margins = np.zeros(len(wanted), np.float32)
    count = prototypes.shape[1]
    size = 256  # Pixels at a time, which stay in the first-level cache.
    block = np.zeros((MAPS, size), np.float32)
    distances = np.empty(size, np.float32)
    nearest = np.empty((2, size), np.float32)
    for start in range(0, len(chosen), size):
        part = chosen[start : start + size]
        for j in range(MAPS):
            for n in range(len(part)):
                block[j, n] = pixels[j, part[n]]
        nearest[:] = 1e9
        for k in range(count):
            distances[:] = 1e-9
            for i in range(MAPS):
                row = relevances[i, :, k]
                a, b, c, d, e = row[0], row[1], row[2], row[3], row[4]
                centre = np.float32(0)
                for j in range(MAPS):
                    centre += row[j] * prototypes[j, k]
                for n in range(size):
                    colour = a * block[0, n] + b * block[1, n] + c * block[2, n]
                    total = colour + d * block[3, n] + e * block[4, n] - centre
                    distances[n] += total * total
            best = nearest[2 * k // count]
            for n in range(size):
                best[n] = min(best[n], distances[n])
        for n in range(len(part)):
            margins[part[n]] = (nearest[0, n] - nearest[1, n]) / (nearest[0, n] + nearest[1, n])
    return margins
