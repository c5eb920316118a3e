""" "I don't know": is a view like a category at all, however its rivals fare?

A few selected features tell known categories apart, and are blind to what makes a stranger strange.
So each category also keeps a few centres of its views, and a view's likeness is its best cosine
with them in one whole channel.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.categories.material import Material
from visual_memory_ros.memory.categories.scope import unit

PRIOR_FILE = Path(__file__).with_name("prior.json")
PRIOR_OBJECTS = 2
"""The prior counts for as much as this many held-out objects."""
MISS_COST = 4.0
"""Of not naming a member, against naming a stranger: most things shown have been taught."""
MAX_CENTRES = 8
CENTRE_VALUES = 20_000
"""Bounds the size of a category's centres together."""


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float

    def refined(self, likeness: Floats, objects: Ids) -> "Spread":
        if not len(likeness):
            return self
        weights = 1 / np.bincount(objects)[objects]
        total = PRIOR_OBJECTS + weights.sum()
        own_mean = weights @ likeness / weights.sum()
        scatter = PRIOR_OBJECTS * self.deviation**2 + weights @ np.square(likeness - own_mean)
        mean = (PRIOR_OBJECTS * self.mean + weights @ likeness) / total
        return Spread(float(mean), float(np.sqrt(scatter / total)))


@dataclass(frozen=True)
class Expectation:
    """The likeness of objects never taught: to their own category, and to the nearest other."""

    members: Spread
    strangers: Spread

    def threshold(self) -> float:
        """The likeness at which the two kinds of mistake cost least."""
        levels = self.members.mean - np.linspace(1, 4, 61) * self.members.deviation
        levels = np.append(levels, min(levels[0], (self.members.mean + self.strangers.mean) / 2))
        missed = _share_below(levels, self.members)
        named = 1 - _share_below(levels, self.strangers)
        return float(levels[np.argmin(MISS_COST * missed + named)])


def _share_below(levels: Floats, spread: Spread) -> Floats:
    """By the logistic law, whose tails are nearer to the measured ones than the normal law's."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.9 * (levels - spread.mean) / spread.deviation))


@cache
def prior(profile: str, channel: str) -> Expectation:
    entry = json.loads(PRIOR_FILE.read_text())[profile][channel]
    return Expectation(Spread(**entry["members"]), Spread(**entry["strangers"]))


def find_centres(views: Floats, width: int) -> Floats:
    """k-means from the farthest views on; `width`, the scope's, sets how many."""
    count = min(len(views), MAX_CENTRES, max(1, CENTRE_VALUES // width))
    directions = unit(views)
    nearest = np.zeros(len(views), np.int64)
    best = directions @ unit(directions.mean(axis=0))
    for number in range(1, count):
        likeness = directions @ directions[best.argmin()]
        nearest[likeness > best] = number
        best = np.maximum(best, likeness)
    for _ in range(3):
        cells = (np.unique(nearest)[:, None] == nearest).astype(np.float32)
        centres: Floats = cells @ views / cells.sum(axis=1, keepdims=True)
        nearest = (directions @ unit(centres).T).argmax(axis=1)
    return centres


def held_out_likeness(material: Material, columns: slice) -> tuple[Floats, Floats]:
    """(n,) each: to the view's own category without its object, and to the nearest other.

    NaN where there is no such category.
    """
    views = unit(material.views[:, columns])
    members, strangers = np.full((2, len(views)), np.nan, np.float32)

    def centres(rows: Mask) -> Floats:
        return unit(find_centres(views[rows], material.views.shape[1]))

    everyone = []
    for labels in material.labels.T:
        positive = labels > 0
        if not positive.any():
            continue
        everyone.append((labels < 0, centres(positive)))
        things = np.unique(material.objects[positive])
        for fold in range(min(len(things), 3) if len(things) > 1 else 0):
            out = positive & np.isin(material.objects, things[fold::3])
            likeness = (views[out] @ centres(positive & ~out).T).max(axis=1)
            members[out] = np.fmax(members[out], likeness)
    for negative, own in everyone:
        strangers[negative] = np.fmax(strangers, (views @ own.T).max(axis=1))[negative]
    return members, strangers


def refined(expected: Expectation, material: Material, columns: slice) -> Expectation:
    members, strangers = held_out_likeness(material, columns)
    own, other = ~np.isnan(members), ~np.isnan(strangers)
    return Expectation(
        expected.members.refined(members[own], material.objects[own]),
        expected.strangers.refined(strangers[other], material.objects[other]),
    )
