"""One answer from the short- and the long-term memory, for objects and categories."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.memory.answer import KNOWN, Answer
from visual_memory_ros.memory.categories import CategoryRecognizer, CategoryTrack
from visual_memory_ros.memory.labels.spelling import COLOUR, KIND
from visual_memory_ros.memory.objects import ObjectRecognizer, ObjectTrack
from visual_memory_ros.memory.objects.clutter import ClutterMatcher
from visual_memory_ros.memory.sighting import Query, Sighting
from visual_memory_ros.memory.store import Store


@dataclass
class Evidence:
    """What the views of one track have shown so far."""

    objects: ObjectTrack = field(default_factory=ObjectTrack)
    categories: CategoryTrack = field(default_factory=CategoryTrack)


class Recall:
    """The memory at one revision. It never reads the file again, so never waits for a write."""

    def __init__(self, store: Store, previous: "Recall | None", boldness: float) -> None:
        self._boldness = boldness
        self.revision = store.state.revision
        self.fingerprint = store.state.fingerprint
        self.catalogue = store.catalogue
        if previous and previous.fingerprint != self.fingerprint:
            previous = None
        unlearnt = store.short_term.unlearnt_examples(store.catalogue)
        self._objects: ObjectRecognizer = ObjectRecognizer(
            store.profile, store.snapshot, unlearnt, previous._objects if previous else None
        )
        self._categories: CategoryRecognizer = CategoryRecognizer(
            store.profile, store.snapshot, unlearnt, previous._categories if previous else None
        )
        self._category_texts = self.catalogue.texts(self.catalogue.categories)
        self._sources = store.profile, store.snapshot, unlearnt
        self._clutter: ClutterMatcher | None = previous._clutter if previous else None
        """Made at the first search. Until then an earlier one, whose work that takes over."""
        self._has_searched = False
        self._last_query: tuple[tuple[str, ...], Query] | None = None

    def prepare(self) -> None:
        """Does now what the first answer would otherwise have to."""
        self.answer(np.zeros(self._sources[0].size, np.float32), Evidence())

    def answer(self, vector: Floats, evidence: Evidence, has_colour: bool = True) -> Answer:
        """Adds a view to the evidence, and answers from all of that."""
        names = self._name_scores(self._objects.observe(vector, evidence.objects, self._boldness))
        best_name, score = next(iter(names.items()), (None, 0.0))
        scores = self._categories.observe(vector, evidence.categories, self._boldness).tolist()
        if not has_colour:
            groups = self._categories.vocabulary.group_names
            scores = [0.0 if g == COLOUR else s for g, s in zip(groups, scores, strict=True)]
        return Answer(
            name=best_name if score >= KNOWN else None,
            best_name=best_name,
            score=score,
            categories=self._present(scores),
            category_scores=dict(zip(self._category_texts, scores, strict=True)),
            name_scores=names,
        )

    def _present(self, scores: list[float]) -> list[str]:
        groups = self._categories.vocabulary.group_names
        present = [column for column, value in enumerate(scores) if value >= KNOWN]
        present.sort(key=lambda column: (groups[column] != COLOUR, groups[column] == KIND))
        return [self._category_texts[column] for column in present]

    def sightings(self, vectors: Floats, cues: Floats, labels: Sequence[str]) -> list[Sighting]:
        """For the outlines of an image, with the labels that must all hold of a result."""
        query, sightings = self._query(tuple(labels)), []
        if self._clutter is None or not self._has_searched:
            self._clutter, self._has_searched = ClutterMatcher(*self._sources, self._clutter), True
        rankings = self._clutter.rankings(vectors, cues, self._boldness, query.has_name)
        for vector, ranking in zip(vectors, rankings, strict=True):
            name, score = next(iter(self._name_scores(ranking).items()), ("", 0.0))
            looks = np.zeros(len(self._category_texts), np.float32)
            if len(looks) and (query.phrases or score >= KNOWN):
                looks = self._categories.observe(vector, CategoryTrack(), self._boldness)
            if score >= KNOWN:
                taught = query.as_taught(name, looks)
                score, looks = (0.0, looks) if taught is None else (score, taught)
            present = self._present(looks.tolist())
            sightings.append(
                Sighting(name, score, present, query.fit(looks), query.wants(name, looks))
            )
        return sightings

    def _query(self, labels: tuple[str, ...]) -> Query:
        """A search asks twice for each image, and mostly for the same in the next."""
        if (last := self._last_query) is None or last[0] != labels:
            query = Query(self.catalogue, self._categories.vocabulary, labels)
            last = self._last_query = labels, query
        return last[1]

    def name_of(self, vectors: Iterable[Floats]) -> str:
        """What these views of one object are known as, or the empty string."""
        track, ranking = ObjectTrack(), []
        for vector in vectors:
            ranking = self._objects.observe(vector, track, self._boldness)
        name, score = next(iter(self._name_scores(ranking).items()), ("", 0.0))
        return name if score >= KNOWN else ""

    def _name_scores(self, ranking: list[tuple[int, float]]) -> dict[str, float]:
        """A match with a thing that was called "not X" rules X out."""
        denied: set[int] = set()
        names = {}
        for class_id, score in ranking:
            if class_id > 0:
                names[self.catalogue.labels[class_id].text] = 0.0 if class_id in denied else score
            elif score >= KNOWN or not names:
                denied.update(self.catalogue.lessons[-class_id].not_names)
        return dict(sorted(names.items(), key=lambda entry: -entry[1]))

    def confusions(self, count: int) -> list[tuple[str, str, float]]:
        labels = self.catalogue.labels
        return [
            (labels[one].text, labels[other].text, closeness)
            for one, other, closeness in self._objects.confusions(count)
            if one > 0 and other > 0
        ]
