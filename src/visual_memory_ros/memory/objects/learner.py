"""A round of consolidation: refits the metric when that is due, then grows the prototypes."""

from collections.abc import Generator, Mapping

import numpy as np

from visual_memory_ros.features.profiles import PAPER, Profile
from visual_memory_ros.memory.examples import Examples
from visual_memory_ros.memory.ilvq import Nodes
from visual_memory_ros.memory.objects import storage
from visual_memory_ros.memory.objects.fitting import fit_metric
from visual_memory_ros.memory.objects.material import Material, gather
from visual_memory_ros.memory.objects.prior import shipped_prior
from visual_memory_ros.memory.objects.storage import METRIC, STALE, Fit
from visual_memory_ros.memory.snapshot import Changes, Learning, Part, Snapshot

REFIT_GROWTH = 1.15
REFIT_COPIES = 3_000
SETTLED_AGE = 1_000


class ObjectLearner:
    def __init__(self, profile: Profile) -> None:
        self._columns = profile.objects.columns
        self._prior = shipped_prior(profile.name)
        self._plain = profile.name == PAPER.name

    def learn(self, snapshot: Snapshot, examples: Examples, rng: np.random.Generator) -> Learning:
        parts = storage.class_parts(snapshot)
        rows = np.flatnonzero(examples.classes)
        fresh = rows[examples.fresh[rows]]
        changes: Changes = {STALE: None} if STALE in snapshot else {}
        if not len(rows):
            return changes | ({METRIC: None} if METRIC in snapshot else {})
        views = len(fresh) + sum(int(part["counts"][0]) for part in parts.values())
        fit = storage.fit_of(snapshot.get(METRIC), self._prior)
        if changes or views >= REFIT_GROWTH * fit.views:
            material = yield from self._gather(examples, rows, REFIT_COPIES)
            metric = yield from fit_metric(material, self._prior, not self._plain, rng)
            changes[METRIC] = storage.fit_part(Fit(metric, self._prior.threshold, views))
        if len(fresh):
            material = yield from self._gather(examples, fresh, 24 * len(fresh))
            for class_id in np.unique(material.classes).tolist():
                own = material.select(material.classes == class_id)
                changes[storage.class_key(class_id)] = _with_mean(class_id, parts, own)
        return changes

    def _gather(self, examples: Examples, rows, copies: int) -> Generator[None, None, Material]:
        return gather(examples, rows, self._columns, 0 if self._plain else copies)


def _with_mean(class_id: int, parts: Mapping[int, Part], own: Material) -> Part:
    total, views, weight = own.vectors.sum(axis=0), int(own.is_view.sum()), len(own.vectors)
    if class_id not in parts:
        nodes = Nodes(
            total[None] / weight, own.classes[:1], np.array([SETTLED_AGE]), own.lessons[:1]
        )
        return storage.class_part(nodes, views, weight)
    nodes = storage.nodes_of(class_id, parts[class_id])
    old_views, old_weight = parts[class_id]["counts"].tolist()
    nodes.prototypes[0] = (old_weight * nodes.prototypes[0] + total) / (old_weight + weight)
    return storage.class_part(nodes, old_views + views, old_weight + weight)
