"""cLVQ's small trials for one category: a change to the network stays only for a gain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.categories.directions import Directions
from visual_memory_ros.memory.categories.material import Material
from visual_memory_ros.memory.categories.network import Network

LEAST_GAIN = 0.002
"""The paper's epsilon, on a loss from 0 to 1."""
SAFE_MARGIN = 0.5
"""A view that wins by less is counted as partly wrong."""
CANDIDATES = 6
PATIENCE = 3
MAX_FEATURES = 48
MAX_NODES = 64


@dataclass(frozen=True)
class _Trial:
    network: Network
    errors: Floats
    """(n,) From 0 to 1."""
    seen_loss: float
    loss: float
    """The mean of `seen_loss` and the loss on objects that the network is made to forget."""


class Growth:
    def __init__(
        self,
        network: Network,
        material: Material,
        place: int,
        active: Mask,
        scores: Floats,
        learned: Directions,
    ) -> None:
        """`place` is the category's in the group; `scores` its r for every raw feature."""
        self._material, self._active, self._scores = material, active, scores
        self._width: int = material.views.shape[1]
        said = material.labels[:, place]
        self.rows = np.flatnonzero(said)
        self._labels = said[self.rows]
        self._objects = material.objects[self.rows]
        self._weights = np.zeros(len(self.rows), np.float32)
        self._can_hold_out = np.zeros(len(self.rows), bool)
        for side in (-1, 1):
            self._weights[self._labels == side] = material.weights(said == side) / 2
            self._can_hold_out[self._labels == side] = np.ptp(material.objects[said == side]) > 0
        self._seen: list[Floats] = [channel[self.rows, place] for channel in learned.seen]
        self._unseen: list[Floats] = [
            np.where(self._can_hold_out, channel[self.rows, place], seen)
            for channel, seen in zip(learned.unseen, self._seen, strict=True)
        ]
        self._lesson_objects = dict(
            zip(material.lessons.tolist(), material.objects.tolist(), strict=True)
        )
        self._columns: dict[int, Floats] = {}
        self._tried_features: set[int] = set()
        self._tried_rows = np.zeros(len(self.rows), bool)
        self._failures = 0
        self._best = self._resumed(network) if network.decides else self._founded()

    @property
    def network(self) -> Network:
        return self._best.network

    @property
    def errors(self) -> Floats:
        return self._best.errors

    @property
    def resting(self) -> bool:
        return self._best.seen_loss < LEAST_GAIN or self._failures >= PATIENCE

    def grow(self, blame: Floats) -> None:
        """Tries features, then a node. `blame` sums every category's error for each view."""
        gained = self._keep_best(self._feature_trials())
        gained |= self._keep_best(self._node_trials(blame[self.rows]))
        self._failures = 0 if gained else self._failures + 1

    def prune(self) -> None:
        """Deletes the features without which the network does clearly better."""
        while len(self.network.features) > 1 and self._keep_best(
            self._judged(self.network.with_features(self.network.features != feature))
            for feature in self.network.features
        ):
            pass

    def _keep_best(self, trials: Iterator[_Trial]) -> bool:
        best = min(trials, key=lambda trial: trial.loss, default=self._best)
        gained = best.loss < self._best.loss - LEAST_GAIN
        if gained:
            self._best = best
        return gained

    def _founded(self) -> _Trial:
        """A node for each side, with whichever first feature does best."""
        network = Network.empty()
        for side in (1, -1):
            row = self.rows[self._labels == side][0]
            seed, lesson = self._material.ids[row], self._material.lessons[row]
            network = network.with_node(np.zeros(0, np.float32), side, seed, lesson)
        directions = list(range(self._width, self._width + len(self._seen)))
        first = directions or self._candidates(network, (self._labels > 0).astype(np.float32))
        trials = (self._judged(self._with_feature(network, feature)) for feature in first)
        return min(trials, key=lambda trial: trial.loss)

    def _resumed(self, network: Network) -> _Trial:
        """Follows the scores and the views, which have changed since the last round."""
        relevances = np.array([self._relevance(f) for f in network.features], np.float32)
        trials = (network, self._adapted(replace(network, relevances=relevances)))
        return min(map(self._judged, trials), key=lambda trial: trial.loss)

    def _feature_trials(self) -> Iterator[_Trial]:
        if len(self.network.features) >= MAX_FEATURES:
            return
        directions = set(range(self._width, self._width + len(self._seen)))
        untried = directions - self._tried_features - set(self.network.features.tolist())
        for feature in sorted(untried) + self._candidates(self.network, self.errors):
            self._tried_features.add(feature)
            yield self._judged(self._with_feature(self.network, feature))

    def _candidates(self, network: Network, errors: Floats) -> list[int]:
        """Features that are specific to the side with more errors, and frequent among those."""
        weighted = errors * self._weights
        side = 1 if weighted @ self._labels >= 0 else -1
        wrong = np.flatnonzero((self._labels == side) & (errors > 0))
        frequency = weighted[wrong] @ self._active[self.rows[wrong]].astype(np.float32)
        promise = side * (self._scores - 0.5) * frequency
        spent = [f for f in (*self._tried_features, *network.features) if f < self._width]
        promise[spent] = -np.inf
        best = np.argsort(-promise, kind="stable")[:CANDIDATES]
        return [int(feature) for feature in best if np.isfinite(promise[feature])]

    def _node_trials(self, blame: Floats) -> Iterator[_Trial]:
        worst = np.where((self.errors > 0.5) & ~self._tried_rows, blame, 0)
        if worst.any() and len(self.network.labels) < MAX_NODES:
            index = int(worst.argmax())
            row = self.rows[index]
            self._tried_rows |= self._material.ids[self.rows] == self._material.ids[row]
            grown = self.network.with_node(
                self._values(self.network.features)[index],
                self._labels[index],
                self._material.ids[row],
                self._material.lessons[row],
            )
            yield self._judged(grown)
            yield self._judged(self._adapted(grown))

    def _with_feature(self, network: Network, feature: int) -> Network:
        """Each node takes the feature's mean over the views of its own side that it wins."""
        own_side = self._labels[:, None] == network.labels
        distances = np.where(own_side, network.distances(self._values(network.features)), np.inf)
        wins = distances.argmin(axis=1)[:, None] == np.arange(len(network.labels))
        # The side's mean serves a node whose views have all left the short-term memory.
        shares = (wins + 1e-6 * own_side) * self._weights[:, None]
        coordinates = (self._column(feature) @ shares / shares.sum(axis=0)).astype(np.float32)
        scale = 1.0
        if len(network.features):
            scale = float(network.relevances[-1]) / self._relevance(network.features[-1])
        return network.with_feature(feature, scale * self._relevance(feature), coordinates)

    def _relevance(self, feature: int) -> float:
        """The feature's score for the side that it speaks for, per unit of its variance."""
        column = self._column(feature)
        variance = float(self._weights @ np.square(column - self._weights @ column))
        score = float(self._scores[feature]) if feature < self._width else 1.0
        return max(score, 1 - score) / (variance + 1e-6)

    def _adapted(self, network: Network) -> Network:
        return network.adapted(self._values(network.features), self._labels)

    def _judged(self, network: Network) -> _Trial:
        margins = network.margins(network.distances(self._values(network.features)))
        typical = max(float(self._weights @ np.abs(margins)), 1e-6)
        network = replace(network, relevances=network.relevances / np.float32(typical))
        errors = self._errors(margins / typical)

        distances = network.distances(self._values(network.features, unseen=True))
        # A side's first node stands for all its objects; any other is hidden from its own.
        owners = np.array([self._lesson_objects.get(n, -1) for n in network.lessons.tolist()])
        owners[[network.labels.argmax(), network.labels.argmin()]] = -1
        distances[(self._objects[:, None] == owners) & self._can_hold_out[:, None]] = np.inf
        unseen_loss = float(self._weights @ self._errors(network.margins(distances)))
        seen_loss = float(self._weights @ errors)
        return _Trial(network, errors, seen_loss, (seen_loss + unseen_loss) / 2)

    def _errors(self, margins: Floats) -> Floats:
        errors = np.clip(0.5 - self._labels * margins / (2 * SAFE_MARGIN), 0, 1)
        return np.asarray(errors, np.float32)

    def _values(self, features: Ids, unseen: bool = False) -> Floats:
        columns = [self._column(feature, unseen) for feature in features.tolist()]
        return np.reshape(columns, (len(features), len(self.rows))).T

    def _column(self, feature: int, unseen: bool = False) -> Floats:
        if feature >= self._width:
            return (self._unseen if unseen else self._seen)[feature - self._width]
        if feature not in self._columns:
            self._columns[feature] = self._material.views[self.rows, feature]
        return self._columns[feature]


def grow_together(growths: Sequence[Growth], views: int) -> Iterator[None]:
    """Until all rest. A view that is wrong for several categories becomes a node of each."""
    while busy := [growth for growth in growths if not growth.resting]:
        blame = np.zeros(views, np.float32)
        for growth in busy:
            blame[growth.rows] += growth.errors
        for growth in busy:
            growth.grow(blame)
            yield
    for growth in growths:
        growth.prune()
        yield
