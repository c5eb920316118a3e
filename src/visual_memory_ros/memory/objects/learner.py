"""A round of consolidation: refits the metric when that is due, then grows the prototypes."""

from collections.abc import Generator, Mapping

import numpy as np

from visual_memory_ros.arrays import Ids
from visual_memory_ros.features.profiles import PAPER, Profile
from visual_memory_ros.memory.examples import Examples
from visual_memory_ros.memory.objects import storage
from visual_memory_ros.memory.objects.calibration import fit_threshold
from visual_memory_ros.memory.objects.fitting import fit_metric
from visual_memory_ros.memory.objects.gallery import Gallery, part_sources
from visual_memory_ros.memory.objects.growth import grow, with_means
from visual_memory_ros.memory.objects.material import COPIES_PER_CLASS, Material, gather
from visual_memory_ros.memory.objects.metric import Metric
from visual_memory_ros.memory.objects.prior import shipped_prior
from visual_memory_ros.memory.objects.storage import METRIC, STALE, Fit
from visual_memory_ros.memory.snapshot import Changes, Learning, Part, Snapshot

REFIT_GROWTH = 1.15
"""The metric is fitted again once the views learnt have grown by this factor."""
REFIT_COPIES = 2_500
RIVALS = 6


class ObjectLearner:
    def __init__(self, profile: Profile) -> None:
        self._columns = profile.objects.columns
        self._prior = shipped_prior(profile.name)
        self._is_plain = profile.name == PAPER.name
        """The papers' system has neither a learned metric nor jittered copies."""
        self._fit = storage.fit_of(None, self._prior)
        self._gallery: Gallery | None = None

    def learn(self, snapshot: Snapshot, examples: Examples, rng: np.random.Generator) -> Learning:
        """Apart from a refit, the work follows the fresh views and not the memory's size."""
        changes: Changes = {STALE: None} if STALE in snapshot else {}
        rows = np.flatnonzero(examples.classes)
        if not len(rows):
            return changes | ({METRIC: None} if changes else {})
        parts = storage.class_parts(snapshot)
        fresh = rows[examples.fresh[rows]]
        views = len(fresh) + sum(map(storage.views_of, parts.values()))
        self._fit = storage.fit_of(snapshot.get(METRIC), self._prior, self._fit)
        if changes or views >= REFIT_GROWTH * self._fit.views:
            material = yield from self._gather(examples, rows, REFIT_COPIES)
            part = changes[METRIC] = yield from self._refit(material, views, rng)
            self._fit = storage.fit_of(part, self._prior)
        if len(fresh):
            grown = yield from self._learn_views(parts, examples, fresh, rng)
            changes |= {storage.class_key(class_id): part for class_id, part in grown.items()}
        return changes

    def _gather(
        self, examples: Examples, rows: Ids, most_copies: int
    ) -> Generator[None, None, Material]:
        return gather(examples, rows, self._columns, 0 if self._is_plain else most_copies)

    def _refit(
        self, material: Material, views: int, rng: np.random.Generator
    ) -> Generator[None, None, Part]:
        def fit(taught: Material) -> Generator[None, None, Metric]:
            if self._is_plain:
                return self._prior.metric
            return (yield from fit_metric(taught, self._prior.metric, rng))

        metric = yield from fit(material)
        threshold = yield from fit_threshold(material, fit, self._prior.threshold, rng)
        return storage.fit_part(Fit(metric, threshold, views), self._prior)

    def _learn_views(
        self, parts: Mapping[int, Part], examples: Examples, fresh: Ids, rng: np.random.Generator
    ) -> Generator[None, None, dict[int, Part]]:
        """Trains the fresh views' classes and their nearest rivals, rehearsing both."""
        material = yield from self._gather(examples, fresh, COPIES_PER_CLASS * len(fresh))
        updated = with_means(parts, material)
        yield
        self._gallery = Gallery(self._fit.metric, part_sources(parts), self._gallery)
        matches = self._gallery.similarities(material.vectors[material.is_view])
        rivals = {class_id for match in matches for class_id in list(match)[:RIVALS]}
        active = {class_id: parts[class_id] for class_id in sorted(rivals)} | updated
        rehearsed = np.flatnonzero(np.isin(examples.classes, list(active)))
        views = yield from self._gather(examples, rehearsed, 0)
        return updated | (yield from grow(active, views, self._fit, rng))
