"""Whether two sets of views show the same object, or only a look-alike.

Recognition asks which taught object is nearest, and a look-alike will do for that. Here a quadratic
logistic regression weighs how near the two sets are against how near the larger one's views are to
each other: under the prior's metric, and in each channel. `training.verifier` fits its weights.
"""

import json
from collections.abc import Hashable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.memory.objects.prior import FOLDER, shipped_prior
from visual_memory_ros.profiles import Profile
from visual_memory_ros.vectors import unit_length

WEIGHTS_FILE = FOLDER / "verifier.json"
FEW_VIEWS = 8
"""A lesson with fewer says too little alone, and is pooled with others of its object."""
RUNNER_UP_SHARE = 0.5
"""Of the best lesson's log odds. One with less is more likely a look-alike of that."""
_LONE_COSINES = 0.6, 0.9
"""Stand in for a single view's nearest neighbour: under the metric, and in a channel."""


class ViewSet(NamedTuple):
    factors: Floats
    """(n,) As in `Metric.prototypes`."""
    spaces: tuple[Floats, ...]
    """Unit rows: the metric's points, then the views in each channel."""

    def joined(self, other: "ViewSet") -> "ViewSet":
        spaces = tuple(map(np.concatenate, zip(self.spaces, other.spaces, strict=True)))
        return ViewSet(np.concatenate([self.factors, other.factors]), spaces)

    def select(self, rows: np.ndarray) -> "ViewSet":
        return ViewSet(self.factors[rows], tuple(space[rows] for space in self.spaces))


class Verifier:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    def describe(self, vectors: Floats) -> ViewSet:
        """From (n, F) whole feature vectors."""
        profile = self._profile
        own = vectors[:, profile.objects.columns]
        points, factors = shipped_prior(profile.name).metric.prototypes(own)
        channels = {name: vectors[:, columns] for name, columns in profile.channels.items()}
        if profile.category_settings.roots_of_colours:
            channels["colour"] = np.sqrt(np.abs(channels["colour"]))
        return ViewSet(factors, (points, *map(unit_length, (own, *channels.values()))))

    def odds(self, one: ViewSet, other: ViewSet) -> float:
        """Logarithmic: above 0 for the same object."""
        means, deviations, weights = _regression(self._profile.name)
        return float(quadratic_terms((cues(one, other) - means) / deviations) @ weights)

    def same_object(
        self, new: Floats, lessons: Mapping[int, Floats], labels: Mapping[int, Hashable]
    ) -> dict[int, float]:
        """The lessons that show the object of the `new` views, each with the log odds of that.

        Only equal labels are pooled.
        """
        shown, alike = self.describe(new), dict[Hashable, dict[int, ViewSet]]()
        for number, vectors in lessons.items():
            alike.setdefault(labels[number], {})[number] = self.describe(vectors)
        pools = [pool for group in alike.values() for pool in self._pooled(group)]
        odds: dict[int, float] = {}
        for numbers, views in pools:
            odds |= dict.fromkeys(numbers, self.odds(shown, views))
        least = RUNNER_UP_SHARE * max([0, *odds.values()])
        return {number: own for number, own in odds.items() if own > least}

    def _pooled(self, lessons: Mapping[int, ViewSet]) -> list[tuple[list[int], ViewSet]]:
        """Agglomerative clustering: each small pool joins its nearest, if that is its object."""
        pools = {number: ([number], views) for number, views in lessons.items()}
        waiting = list(pools)
        points = np.concatenate([views.spaces[0] for views in lessons.values()])
        owners = np.repeat(waiting, [len(views.factors) for views in lessons.values()])
        while waiting and len(pools) > 1:
            number = waiting.pop(0)
            if number not in pools or len(pools[number][1].factors) >= FEW_VIEWS:
                continue
            numbers, views = pools[number]
            cosines = np.where(owners == number, -1, (views.spaces[0] @ points.T).max(axis=0))
            nearest = int(owners[cosines.argmax()])
            if self.odds(views, pools[nearest][1]) > 0:
                del pools[number]
                pools[nearest] = pools[nearest][0] + numbers, pools[nearest][1].joined(views)
                owners[owners == number] = nearest
                waiting.append(nearest)
        return list(pools.values())


def cues(one: ViewSet, other: ViewSet) -> Floats:
    few, many = sorted((one, other), key=lambda views: len(views.factors))
    across = [small @ large.T for small, large in zip(few.spaces, many.spaces, strict=True)]
    nearest = np.array([cosines.max(axis=1).mean() for cosines in across])
    within = np.array([_LONE_COSINES[space > 0] for space in range(len(across))])
    if len(many.factors) > 1:
        others = 2 * np.eye(len(many.factors))
        within = np.array([(rows @ rows.T - others).max(axis=1).mean() for rows in many.spaces])
    means = [unit_length(views.spaces[0].sum(axis=0)) for views in (few, many)]
    return np.array(
        [
            *(nearest[0], within[0], across[0].max(), across[0].mean(), means[0] @ means[1]),
            *np.log(1.001 - np.r_[nearest[1:], within[1:]]),
            np.log((few.factors.mean() + many.factors.mean()) / 2),
            *(1 / len(few.factors), 1 / len(many.factors)),
        ],
        np.float32,
    )


def quadratic_terms(standardised: Floats) -> Floats:
    """The cues, their products, and a 1. Bounded, so that an odd cue is not extrapolated."""
    bounded = standardised.clip(-3, 3)
    rows, columns = np.triu_indices(len(bounded))
    return np.concatenate([bounded, bounded[rows] * bounded[columns], [1]], dtype=np.float32)


@cache
def _regression(profile_name: str) -> tuple[Floats, Floats, Floats]:
    stored = json.loads(WEIGHTS_FILE.read_text())[profile_name]
    means, deviations, weights = (
        np.array(stored[key]) for key in ("means", "deviations", "weights")
    )
    return means, deviations, weights
