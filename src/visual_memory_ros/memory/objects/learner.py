"""One round of object learning: a snapshot and the short-term views in, changed parts out.

It refits the metric and measures strangers when that is due, then trains the prototypes.
"""

from collections.abc import Mapping

import numpy as np

from visual_memory_ros.arrays import Floats, Ids
from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.metric import Metric
from visual_memory_ros.memory.learning.snapshot import Changes, Learning, Part, Snapshot
from visual_memory_ros.memory.learning.steps import Steps
from visual_memory_ros.memory.objects import snapshot_parts
from visual_memory_ros.memory.objects.gallery import Gallery, part_sources
from visual_memory_ros.memory.objects.metric_learning import fit_metric
from visual_memory_ros.memory.objects.open_set import measure_strangers, similarity_needed
from visual_memory_ros.memory.objects.prior import Prior, shipped_prior
from visual_memory_ros.memory.objects.prototypes import train_prototypes, with_means
from visual_memory_ros.memory.objects.snapshot_parts import METRIC, STALE, CalibratedMetric
from visual_memory_ros.memory.objects.training_set import (
    ObjectTrainingSet,
    gather_training_set,
)
from visual_memory_ros.profiles import Profile


class ObjectLearner:
    def __init__(self, profile: Profile, prior: Prior | None = None) -> None:
        self._columns, self._parts = profile.objects.columns, profile.object_parts
        self._prior = prior or shipped_prior(profile.name)
        self._settings = profile.object_settings
        self._calibrated = snapshot_parts.read_metric(None, self._prior)
        self._gallery: Gallery | None = None

    def learn(self, snapshot: Snapshot, examples: Examples, rng: np.random.Generator) -> Learning:
        """Apart from a refit, the work follows the fresh views and not the memory's size."""
        changes: Changes = {}
        rows = np.flatnonzero(examples.classes)
        parts = snapshot_parts.class_parts(snapshot)
        if not len(rows):
            return {key: None for key in (METRIC, STALE) if key in snapshot and not parts}
        fresh = rows[~examples.counted[rows]]
        views = len(fresh) + sum(map(snapshot_parts.views_of, parts.values()))
        self._calibrated = snapshot_parts.read_metric(
            snapshot.get(METRIC), self._prior, self._calibrated
        )
        copies = self._copies_per_class(examples.classes[fresh])
        stale = snapshot_parts.stale_classes(snapshot) > self._settings.stale_share * len(parts)
        if stale or views >= self._settings.refit_growth * self._calibrated.views:
            changes |= {STALE: None} if STALE in snapshot else {}
            training = yield from self._gather(examples, rows, copies)
            part = changes[METRIC] = yield from self._refit(training, views, rng)
            self._calibrated = snapshot_parts.read_metric(part, self._prior)
        if len(fresh):
            training = yield from self._gather(examples, fresh, copies)
            layouts = examples.matrix(self._parts, fresh)
            grown = yield from self._learn_views(parts, examples, training, layouts, rng)
            changes |= {
                snapshot_parts.class_key(class_id): part for class_id, part in grown.items()
            }
        return changes

    def _copies_per_class(self, fresh_classes: Ids) -> int:
        """Fewer when hundreds of objects come at once, so that no round takes minutes."""
        share = self._settings.max_copies // max(1, len(np.unique(fresh_classes)))
        return min(self._settings.copies_per_class, max(1, share))

    def _gather(self, examples: Examples, rows: Ids, copies: int) -> Steps[ObjectTrainingSet]:
        return gather_training_set(examples, rows, self._columns, copies, self._settings)

    def _refit(
        self, training: ObjectTrainingSet, views: int, rng: np.random.Generator
    ) -> Steps[Part]:
        def fit(taught: ObjectTrainingSet) -> Steps[Metric]:
            if not self._settings.learns_metric:
                return self._prior.metric
            return (yield from fit_metric(taught, self._prior.metric, self._settings, rng))

        metric = yield from fit(training)
        strangers = yield from measure_strangers(training, fit, self._prior, self._settings, rng)
        fitted, newest = CalibratedMetric(metric, strangers, views), int(training.lessons.max())
        return snapshot_parts.metric_part(fitted, self._prior, newest)

    def _learn_views(
        self,
        parts: Mapping[int, Part],
        examples: Examples,
        fresh: ObjectTrainingSet,
        layouts: Floats,
        rng: np.random.Generator,
    ) -> Steps[dict[int, Part]]:
        """Trains the fresh views' classes and their nearest rivals, rehearsing both."""
        updated = with_means(parts, fresh, layouts)
        yield
        self._gallery = Gallery(self._calibrated.metric, part_sources(parts), self._gallery)
        matches = self._gallery.similarities(
            self._gallery.metric.points(fresh.vectors[fresh.is_view])
        )
        rivals = {
            class_id for match in matches for class_id in list(match)[: self._settings.rivals]
        }
        active = {class_id: parts[class_id] for class_id in sorted(rivals)} | updated
        rehearsed = np.flatnonzero(np.isin(examples.classes, list(active)))
        views = yield from self._gather(examples, rehearsed, 0)
        metric, settings = self._calibrated.metric, self._settings
        needed = similarity_needed(self._prior, self._calibrated.strangers, settings)
        least = needed + settings.safe_lead
        return updated | (yield from train_prototypes(active, views, metric, least, settings, rng))
