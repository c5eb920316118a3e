"""One round of category learning: a snapshot and the short-term views in, changed parts out.

It revises what the words mean. Then, for each group with something new, it updates the feature
counts, fits the kernel ridge regression, trains the cLVQ networks, and sets the thresholds for
"none of these".
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.categories import open_set
from visual_memory_ros.memory.categories.channel_importance import channel_shares
from visual_memory_ros.memory.categories.classifier import Centres, GroupClassifier
from visual_memory_ros.memory.categories.clvq import ClvqNetwork
from visual_memory_ros.memory.categories.feature_scores import (
    ActivationCounts,
    activations,
    feature_scores,
)
from visual_memory_ros.memory.categories.feature_selection import (
    CategoryTrainer,
    train_together,
)
from visual_memory_ros.memory.categories.feature_space import FeatureSpace
from visual_memory_ros.memory.categories.kernel_ridge import KernelRidgeFit, fit_kernel_ridge
from visual_memory_ros.memory.categories.meaning import (
    MEANING,
    Meaning,
    Vocabulary,
    infer_meanings,
    stored_meaning,
)
from visual_memory_ros.memory.categories.retraction import retract
from visual_memory_ros.memory.categories.similarity import Points
from visual_memory_ros.memory.categories.snapshot_parts import (
    NETWORK,
    STALE,
    STATISTICS,
    CategoryModel,
    CategoryStatistics,
    GroupModel,
    group_key,
    parts_under,
)
from visual_memory_ros.memory.categories.training_set import (
    CategoryTrainingSet,
    gather_training_set,
    training_rows,
    training_set_of,
)
from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.snapshot import Changes, Learning, Part, Snapshot, changed
from visual_memory_ros.memory.learning.steps import Steps, merge_steps
from visual_memory_ros.profiles import Profile

MERGED_STEPS = 16
"""Steps of about a millisecond are merged, since a replay allows only so many a second."""


class CategoryLearner:
    def __init__(self, profile: Profile) -> None:
        self._space = FeatureSpace(profile)

    def learn(self, snapshot: Snapshot, examples: Examples, rng: np.random.Generator) -> Learning:
        known = [stored_meaning(snapshot, number) for number in examples.category_ids.tolist()]
        is_stale = len(parts_under(snapshot, MEANING)) != len(known) or any(
            STALE in part for part in snapshot.values()
        )
        changes = None if is_stale else self._at_rest(snapshot, examples, known)
        if changes is None:
            revise = is_stale or bool(examples.memberships[examples.fresh].any())
            vocabulary, changes = self._revised(snapshot, examples, known, revise)
            for group in self._rounds(changed(snapshot, changes), vocabulary):
                changes |= yield from group.run(rng)
        return {key: part for key, part in changes.items() if not _same(part, snapshot.get(key))}

    def _rounds(self, snapshot: Snapshot, vocabulary: Vocabulary) -> Iterator["_Round"]:
        """One for each group with something new."""
        examples = vocabulary.examples
        for members in vocabulary.groups.values():
            ids, labels = examples.category_ids[members], examples.memberships[:, members]
            is_stale = STALE in snapshot.get(group_key(snapshot, ids), {})
            unlearnt = any(f"{NETWORK}{number}" not in snapshot for number in ids)
            if unlearnt or is_stale or labels[examples.fresh].any():
                yield _Round(self._space, snapshot, vocabulary, members)

    def _at_rest(
        self, snapshot: Snapshot, examples: Examples, known: Sequence[Meaning | None]
    ) -> Changes | None:
        """Fresh views that only bear out settled words revise no meaning, and are just counted."""
        meanings = list(filter(None, known))
        said = np.count_nonzero(examples.memberships[examples.fresh], axis=0).tolist()
        if len(meanings) < len(known) or not all(one.settled for one in compress(meanings, said)):
            return None
        changes: Changes = {}
        for group in self._rounds(snapshot, Vocabulary(examples, meanings)):
            if (counted := group.counts_only()) is None:
                return None
            changes |= counted
        return changes

    def _revised(
        self, snapshot: Snapshot, examples: Examples, known: Sequence[Meaning | None], revise: bool
    ) -> tuple[Vocabulary, Changes]:
        """A word whose meaning changes is learnt anew, and so is the group that it leaves."""
        ids = examples.category_ids.tolist()
        changes: Changes = {f"{MEANING}{number}": None for number in parts_under(snapshot, MEANING)}
        meanings = infer_meanings(examples, self._space, known, revise)
        moved = {n for n, old, new in zip(ids, known, meanings, strict=True) if old != new}
        changes |= retract(snapshot, set(), moved)
        changes |= {f"{MEANING}{n}": new.part() for n, new in zip(ids, meanings, strict=True)}
        return Vocabulary(examples, meanings), changes


def _same(part: Part | None, other: Part | None) -> bool:
    if part is None or other is None:
        return part is other
    return part.keys() == other.keys() and all(np.array_equal(part[k], other[k]) for k in part)


class _Round:
    """The part of a round that concerns one group of categories."""

    def __init__(
        self, space: FeatureSpace, snapshot: Snapshot, vocabulary: Vocabulary, members: Ids
    ) -> None:
        self._space, self._settings, self._snapshot = space, space.settings, snapshot
        self._companions = vocabulary.companions
        self._examples = examples = vocabulary.examples
        shown = np.count_nonzero(examples.memberships[:, members] > 0, axis=0)
        known = [f"{STATISTICS}{number}" in snapshot for number in examples.category_ids[members]]
        self._members = members[np.logical_or(shown, known)]
        self._ids = examples.category_ids[self._members]
        self._home = vocabulary.meanings[members[0]].home
        self._judged = vocabulary.judged(self._members)
        self._labelled = examples.memberships[:, self._members].any(axis=1)
        before = snapshot.get(group_key(snapshot, examples.category_ids[members]))
        self._before = GroupModel.read(before) if before and STALE not in before else None
        self._statistics = {
            index: CategoryStatistics.read(part)
            for index, number in enumerate(self._ids)
            if (part := snapshot.get(f"{STATISTICS}{number}"))
        }

    def run(self, rng: np.random.Generator) -> Learning:
        if not len(self._ids):
            return {}
        return self.counts_only() or (yield from self._refit(rng))

    def counts_only(self) -> Changes | None:
        """Where the fresh views are few and all answered rightly, only the counts change."""
        if self._before is None or len(self._before.members) < len(self._ids):
            return None
        rows = np.flatnonzero(self._examples.fresh & self._labelled)
        fresh = training_set_of(self._examples, rows, self._members, self._space)
        active, all_statistics = activations(fresh.views, self._space), []
        for index, statistics in self._statistics.items():
            counts = statistics.counts.updated(fresh, fresh.labels[:, index] > 0, active)
            all_statistics.append(replace(statistics, counts=counts))
        if _views_counted(all_statistics) > self._settings.refit_growth * self._before.fitted_views:
            return None
        categories = [CategoryModel.read(self._snapshot[f"{NETWORK}{n}"]) for n in self._ids]
        classifier = GroupClassifier(self._space, self._before, categories)
        # A large group is fitted on a sample, and a refit would mend no view outside it.
        sampled = np.isin(rows, training_rows(self._examples, self._members, self._settings))
        views, labels = fresh.views[sampled], fresh.labels[sampled]
        centres = Centres(self._space, [own.centres for own in all_statistics], self._judged)
        unfamiliar = centres.similarity(Points(self._space, views)) < classifier.thresholds
        if (unfamiliar & (labels > 0)).any() or not self._are_sure(
            classifier.margins(views), labels
        ):
            return None
        return self._parts(
            replace(self._before, lessons=self._lessons()), categories, all_statistics
        )

    def _are_sure(self, margins: Floats, labels: NDArray[np.int8]) -> bool:
        """Whether each view is safely on its side of every category, or its one word leads."""
        settings, given = self._settings, labels > 0
        safe = ((labels == 0) | (labels * margins >= settings.safe_margin)).all(axis=1)
        own = np.where(given, margins, -np.inf).max(axis=1)
        rival = np.where(labels < 0, margins, -np.inf).max(axis=1)
        leads = (own >= np.maximum(rival, settings.min_margin) + settings.safe_lead) & (rival < 0)
        return bool((safe | (leads & (given.sum(axis=1) == 1))).all())

    def _refit(self, rng: np.random.Generator) -> Learning:
        space = self._space
        stand_ins = {index: statistics.centres for index, statistics in self._statistics.items()}
        training = yield from merge_steps(
            gather_training_set(self._examples, self._companions, self._members, space, stand_ins),
            MERGED_STEPS,
        )
        active = activations(training.views, space)
        all_statistics = [
            self._statistics_of(training, index, active) for index in range(len(self._ids))
        ]
        yield
        trainers, ridge = yield from self._select_features(training, active, all_statistics, rng)
        networks = [
            trainers[index].network if index in trainers else ClvqNetwork.empty()
            for index in range(len(self._ids))
        ]
        generalise = np.isin(range(len(networks)), [n for n in trainers if trainers[n].generalises])

        centres = [statistics.centres for statistics in all_statistics]
        general, thresholds = open_set.calibrate(
            space, self._home, training, centres, self._judged, generalise
        )
        yield
        group = GroupModel(
            members=self._ids,
            lessons=self._lessons(),
            fitted_views=_views_counted(all_statistics),
            expected=general,
            landmarks=ridge.landmarks,
            landmark_lessons=training.lessons[: ridge.coefficients.shape[1]],
        )
        unmeasured: Floats = np.zeros(0, np.float32)
        categories = [
            CategoryModel(network, ridge.coefficients[:, :, index], thresholds[index], unmeasured)
            for index, network in enumerate(networks)
        ]
        classifier = GroupClassifier(space, group, categories)
        shares = channel_shares(
            space, classifier, Centres(space, centres, self._judged), training, rng
        )
        measured = [replace(one, shares=own) for one, own in zip(categories, shares, strict=True)]
        return self._parts(group, measured, all_statistics)

    def _statistics_of(
        self, training: CategoryTrainingSet, index: int, active: Mask
    ) -> CategoryStatistics:
        old, positive = self._statistics.get(index), training.labels[:, index] > 0
        if old and not training.lessons[positive].any():
            return old
        counts = old.counts if old else ActivationCounts.empty(self._space.width)
        centres, rows = open_set.find_centres(
            training.views[positive], self._space, self._judged[index]
        )
        lessons = training.lessons[positive][rows]
        return CategoryStatistics(counts.updated(training, positive, active), centres, lessons)

    def _select_features(
        self,
        training: CategoryTrainingSet,
        active: Mask,
        all_statistics: Sequence[CategoryStatistics],
        rng: np.random.Generator,
    ) -> Steps[tuple[dict[int, CategoryTrainer], KernelRidgeFit]]:
        """The other channels' regressions are fitted only once they could pay their cost."""
        space, counts = self._space, [statistics.counts for statistics in all_statistics]
        home, ridge = space.channels_in(self._home.tolist()), KernelRidgeFit.none(len(self._ids))
        contested = np.flatnonzero((training.labels < 0).any(axis=0)).tolist()
        is_free = self._settings.selects_freely and not any(self._examples.category_hints)
        cost, trainers = 0.0 if is_free else self._settings.cost_abroad, {}
        for index in contested:
            scores = feature_scores(counts, index, training, active, self._settings.score_smoothing)
            trainers[index] = CategoryTrainer(space, home, cost, training, index, active, scores)
        for channels in (home, [name for name in space.channels if name not in home]):
            if self._settings.kernel_ridge and contested:
                ridge = yield from fit_kernel_ridge(
                    ridge, channels, training, space, self._home, rng
                )
            for index, trainer in trainers.items():
                trainer.start(self._carried_over(self._ids[index]), ridge)
            training_steps = train_together(list(trainers.values()), len(training.views))
            yield from merge_steps(training_steps, MERGED_STEPS)
            if not (ridge.landmarks and any(one.could_gain_abroad for one in trainers.values())):
                break
        return trainers, ridge

    def _carried_over(self, category: int) -> ClvqNetwork:
        """The last round's network, unless it uses a ridge prediction, which has been refitted."""
        if self._before and (part := self._snapshot.get(f"{NETWORK}{category}")):
            network = CategoryModel.read(part).network
            if (network.features < self._space.width).all():
                return network
        return ClvqNetwork.empty()

    def _lessons(self) -> Ids:
        earlier = [statistics.counts.lessons for statistics in self._statistics.values()]
        earlier += [self._before.lessons] if self._before else []
        return np.unique(np.concatenate([self._examples.lessons[self._labelled], *earlier]))

    def _parts(
        self,
        group: GroupModel,
        categories: Sequence[CategoryModel],
        all_statistics: Sequence[CategoryStatistics],
    ) -> Changes:
        changes: Changes = {group_key(self._snapshot, self._ids): group.part()}
        for number, category, statistics in zip(self._ids, categories, all_statistics, strict=True):
            changes |= {
                f"{NETWORK}{number}": category.part(),
                f"{STATISTICS}{number}": statistics.part(),
            }
        return changes


def _views_counted(all_statistics: Sequence[CategoryStatistics]) -> int:
    return sum(statistics.counts.count for statistics in all_statistics)
