"""Recognises categories: a feature vector in, a score for each category out.

It joins the learnt networks with the views that are not yet consolidated, and averages their
margins and familiarity along the track.
"""

from collections import deque
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.answer import KNOWN
from visual_memory_ros.memory.categories.classifier import Centres, GroupClassifier
from visual_memory_ros.memory.categories.feature_space import FeatureSpace
from visual_memory_ros.memory.categories.meaning import Vocabulary, infer_meanings, stored_meaning
from visual_memory_ros.memory.categories.open_set import threshold_of, usual_model
from visual_memory_ros.memory.categories.similarity import Points
from visual_memory_ros.memory.categories.snapshot_parts import (
    NETWORK,
    STATISTICS,
    CategoryModel,
    CategoryStatistics,
    GroupModel,
    group_key,
)
from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.snapshot import Snapshot
from visual_memory_ros.profiles import Profile

UNLIKE = np.float32(-4)
"""Below any similarity."""


class CategoryTrack:
    """The latest views are kept, so that a new recogniser can score them again."""

    def __init__(self) -> None:
        self.vectors: deque[Floats] = deque()
        self.measurements: deque[Floats] = deque()
        self.scored_by: object = None


class CategoryRecognizer:
    def __init__(
        self,
        profile: Profile,
        snapshot: Snapshot,
        fresh: Examples,
        previous: "CategoryRecognizer | None",
    ) -> None:
        self._space, self._count = FeatureSpace(profile), len(fresh.category_ids)
        self._track_views = profile.category_settings.track_views
        self._snapshot, self._fresh = snapshot, fresh
        self._compiled: dict[str, _Learnt] = dict(previous._compiled) if previous else {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """A word that is not yet learnt means what the unlearnt views suggest.

        If they leave that open, it is no rival of the learnt words, whose views are not at hand.
        """
        ids = self._fresh.category_ids.tolist()
        known = [stored_meaning(self._snapshot, number) for number in ids]
        learnt = tuple(compress(ids, known))
        meanings = infer_meanings(self._fresh, self._space, known, revise=False)
        meanings = [
            new if old or new.settled else replace(new, alongside=new.alongside + learnt)
            for old, new in zip(known, meanings, strict=True)
        ]
        return Vocabulary(self._fresh, meanings)

    @cached_property
    def _groups(self) -> list["_GroupRecognizer"]:
        """Made only once something is asked."""
        vocabulary, compiled = self.vocabulary, {}
        for group, members in vocabulary.groups.items():
            ids, judged = self._fresh.category_ids[members], vocabulary.judged(members)
            learnt = _Learnt(self._space, self._snapshot, ids, judged)
            earlier = self._compiled.get(group)
            compiled[group] = earlier if earlier and earlier.key == learnt.key else learnt
        self._compiled = compiled
        return [
            _GroupRecognizer(self._space, vocabulary, members, compiled[group])
            for group, members in vocabulary.groups.items()
        ]

    def observe(self, vector: Floats, track: CategoryTrack, boldness: float = 0.0) -> Floats:
        """(C,) Scores from 0 to 1; those of the categories present are at least `KNOWN`."""
        scores = np.zeros(self._count, np.float32)
        is_repeated = bool(track.vectors) and np.array_equal(vector, track.vectors[-1])
        track.vectors.append(vector)
        _keep_latest(track.vectors, self._track_views)
        if not self._count:
            return scores
        if track.scored_by is self:
            measured = track.measurements[-1] if is_repeated else self._measure([vector])[0]
            track.measurements.append(measured)
            _keep_latest(track.measurements, self._track_views)
        else:
            track.measurements.clear()
            track.measurements.extend(self._measure(list(track.vectors)))
            track.scored_by = self
        margins, familiarity = np.mean(track.measurements, axis=0)
        # A member may be unlike the taught things from some sides, so its better ones count more.
        familiarity += (
            np.std(track.measurements, axis=0)[1] + boldness * self._space.settings.boldest
        )
        for group in self._groups:
            members = group.members
            scores[members] = group.decide(margins[members], familiarity[members])
        return scores

    def _measure(self, vectors: list[Floats]) -> Floats:
        """(n, 2, C) Margins, and familiarity."""
        points = Points(self._space, self._space.take(vectors))
        measurements = np.empty((len(vectors), 2, self._count), np.float32)
        for group in self._groups:
            measurements[:, :, group.members] = np.stack(group.measure(points), axis=1)
        return measurements


class _Learnt:
    """What the snapshot has of a group's G categories. It is unpacked once, and handed on."""

    def __init__(self, space: FeatureSpace, snapshot: Snapshot, ids: Ids, judged: Mask) -> None:
        self._space, self._judged = space, judged
        self._group = snapshot.get(group_key(snapshot, ids))
        self._networks = [snapshot.get(f"{NETWORK}{number}") for number in ids]
        self._statistics = [snapshot.get(f"{STATISTICS}{number}") for number in ids]
        self.key = list(map(id, (self._group, *self._networks, *self._statistics)))
        self.has_network = np.array([part is not None for part in self._networks])
        self.has_centres = np.array([part is not None for part in self._statistics])

    @cached_property
    def classifier(self) -> GroupClassifier | None:
        networks = [CategoryModel.read(part) for part in self._networks if part]
        if not (self._group and networks):
            return None
        return GroupClassifier(self._space, GroupModel.read(self._group), networks)

    @cached_property
    def centres(self) -> Centres | None:
        centres = [CategoryStatistics.read(part).centres for part in self._statistics if part]
        return Centres(self._space, centres, self._judged[self.has_centres]) if centres else None


class _GroupRecognizer:
    def __init__(
        self, space: FeatureSpace, vocabulary: Vocabulary, members: Ids, learnt: _Learnt
    ) -> None:
        self.members, self._learnt, self._settings = members, learnt, space.settings
        fresh, within = vocabulary.examples, np.ix_(members, members)
        self._rivals, self._companions = vocabulary.rivals[within], vocabulary.companions[within]
        self._implies, self._superordinate = (
            vocabulary.implies[within],
            vocabulary.superordinate[members],
        )
        self._home, self._judged = vocabulary.meanings[members[0]].home, vocabulary.judged(members)
        expected = (
            learnt.classifier.expected if learnt.classifier else usual_model(space, self._home)
        )
        self._deviation = np.float32(expected.members.deviation)
        self._thresholds = np.full(
            len(members), threshold_of(expected, self._home, space.settings), np.float32
        )
        if learnt.classifier:
            self._thresholds[learnt.has_network] = learnt.classifier.thresholds
        rows = np.flatnonzero(fresh.memberships[:, members].any(axis=1))[::-1]  # Newest first.
        self._fresh = Points(space, space.take([fresh.vectors[row] for row in rows]))
        self._labels = fresh.memberships[np.ix_(rows, members)]

    def measure(self, points: Points) -> tuple[Floats, Floats]:
        """(n, G) each: margins, and familiarity, which is similarity above the threshold."""
        learnt = self._learnt
        margins = np.full((len(points), len(self.members)), -1, np.float32)
        similarity = np.full_like(margins, UNLIKE)
        if learnt.centres:
            similarity[:, learnt.has_centres] = learnt.centres.similarity(points)
        if not learnt.has_network[learnt.has_centres].all():
            margins = self._leads(similarity, _best(similarity, self._opposed))
        if learnt.classifier:
            margins[:, learnt.has_network] = learnt.classifier.margins(points.views)
        if len(self._fresh):
            margins, similarity = self._with_fresh_views(points, margins, similarity)
        return margins, (similarity - self._thresholds) / self._deviation

    @property
    def _opposed(self) -> Mask:
        return self._rivals & ~self._companions

    def _leads(self, own: Floats, rival: Floats) -> Floats:
        return np.where(rival > UNLIKE, np.clip((own - rival) / self._deviation, -1, 1), 0)

    def _with_fresh_views(
        self, points: Points, margins: Floats, similarity: Floats
    ) -> tuple[Floats, Floats]:
        """Takes margins from the nearest fresh views, unless a learnt centre is nearer."""
        near = points.similarity(self._fresh, self._home)
        own = _best(near, self._labels > 0)
        against = _best(near, self._labels < 0)
        rival = np.maximum(against, _best(similarity, self._opposed))
        is_nearer = np.maximum(own, against) >= _best(
            similarity, self._rivals | np.eye(len(own.T), dtype=bool)
        )
        margins = np.where(is_nearer, self._leads(np.maximum(own, similarity), rival), margins)
        if (unsettled := (self._judged != self._home).any(axis=1)).any():
            in_both = points.similarity(self._fresh, np.ones(2, bool))
            own[:, unsettled] = _best(in_both, self._labels[:, unsettled] > 0)
        return margins, np.maximum(own, similarity)

    def decide(self, margins: Floats, familiarity: Floats) -> Floats:
        """A category is present if it is familiar and beats its rivals.

        Beside a better rival it is present only if the two were once given together. Narrow
        words are decided first, and bring along the words that always came with them.
        """
        settings = self._settings
        strength = margins + settings.familiarity_weight * familiarity
        order = np.lexsort((-strength, self._superordinate))
        familiar = familiarity + settings.margin_bonus * margins >= 0
        present = np.zeros(len(order), bool)
        possible = margins > settings.min_margin
        for place in np.flatnonzero((familiar & possible)[order]):
            one, better = order[place], order[:place]
            beside = present & self._rivals[one]
            peers = better[self._superordinate[better] == self._superordinate[one]]
            present[one] |= not (beside.any() or self._rivals[one, peers].any()) or (
                margins[one] >= 0 and beside.any() and self._companions[one, beside].all()
            )
            present |= present[one] & self._implies[one] & possible & (familiarity > -1)
        confidence = np.clip(0.5 + 0.5 * np.tanh(strength), 0, 0.999)
        return np.asarray(np.where(present, KNOWN + (1 - KNOWN) * confidence, KNOWN * confidence))


def _keep_latest(items: deque[Floats], count: int) -> None:
    while len(items) > count:
        items.popleft()


def _best(values: Floats, chosen: Mask) -> Floats:
    """(n, G) For each column of `chosen`, the greatest of the (n, V) values that it marks."""
    return np.asarray(np.where(chosen.T, values[:, None, :], UNLIKE).max(axis=2), np.float32)
