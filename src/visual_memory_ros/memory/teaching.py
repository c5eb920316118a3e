"""Stores what the tutor says of some views, and settles what it means for earlier lessons.

A denial reaches back to the lessons that show the same thing. A second name for a well-taught thing
yields to the first, until it has views enough of its own.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.memory.labels import editing
from visual_memory_ros.memory.labels.catalogue import Catalogue
from visual_memory_ros.memory.labels.lessons import Labels, Receipt, Sample
from visual_memory_ros.memory.labels.spelling import group_of
from visual_memory_ros.memory.labels.wording import relabellings
from visual_memory_ros.memory.learning.snapshot import Snapshot
from visual_memory_ros.memory.objects.verification import FEW_VIEWS, Verifier
from visual_memory_ros.memory.parameters import MemoryParameters
from visual_memory_ros.memory.store import Edit, Store, learnt_group

OUTWEIGHS = 3
"""A name yields to one with so many times its views."""
OWN_STANDING = 4
"""With so many views a name yields to none."""
COMPARED_LESSONS = 32
MOST_DOUBT = 3
"""Log odds: the most that is asked of a match which would leave a name with no lesson."""


class Teaching:
    def __init__(self, store: Store, parameters: MemoryParameters) -> None:
        self._short_term, self._parameters = store.short_term, parameters
        self._verifier = Verifier(store.profile)

    def new_group(self, category: str) -> str:
        return group_of(category, self._parameters.colour_words)

    def teach(
        self, edit: Edit, lesson_id: int, samples: Sequence[Sample], said: Labels, taken_for: str
    ) -> Receipt:
        """Starts a lesson, unless `lesson_id` is one. `taken_for` is the object's name so far."""
        before = edit.catalogue
        if lesson_id not in before.lessons:
            lesson_id = before.last_lesson + 1
        rival = before.id_of(taken_for) if taken_for else 0
        yields_to = rival if rival and self._is_second_name(edit, samples, said, rival) else 0
        edit.relabel(editing.told(before, lesson_id, said, self.new_group, time.time(), yields_to))
        added = self._store_views(edit, lesson_id, samples)
        self._reach_back(edit, lesson_id)

        remarks = relabellings(before, edit.catalogue, but=lesson_id)
        if edit.catalogue.lessons[lesson_id].yields_to and taken_for:
            remarks.append(
                f'I took it for "{taken_for}", and will go on saying so: make this an alias,'
                " deny that name, or show me more of it"
            )
        elif taken_for:
            remarks.append(f'I took it for "{taken_for}"')
        receipt = receipt_of(edit.catalogue, edit.snapshot, lesson_id)
        return replace(receipt, remarks=tuple(remarks), taken_for=taken_for, new_views=added)

    def add_views(self, edit: Edit, lesson_id: int, samples: Sequence[Sample]) -> int:
        earlier = len(edit.tables.views_of([lesson_id]))
        added = self._store_views(edit, lesson_id, samples)
        # New sides may match further lessons. Looking at each doubling keeps that cheap.
        if (earlier + added).bit_length() > earlier.bit_length():
            self._reach_back(edit, lesson_id)
        return added

    def _store_views(self, edit: Edit, lesson_id: int, samples: Sequence[Sample]) -> int:
        catalogue, threshold = edit.catalogue, self._parameters.insertion_threshold
        added = self._short_term.store_views(
            catalogue, lesson_id, samples, threshold, edit.state.revision
        )
        if name := catalogue.lessons[lesson_id].name:
            yielding = [n for n in catalogue.lessons_named(name) if catalogue.lessons[n].yields_to]
            rivals = {catalogue.lessons[number].yields_to for number in yielding}
            if yielding and not any(_outweighs(edit, rival, name, 0) for rival in rivals):
                edit.relabel(editing.without_yielding(catalogue, yielding))
        return added

    def _is_second_name(
        self, edit: Edit, samples: Sequence[Sample], said: Labels, rival: int
    ) -> bool:
        catalogue = edit.catalogue
        if not _outweighs(edit, rival, catalogue.id_of(said.name), len(samples)):
            return False
        known = self._short_term.vectors_of(catalogue.lessons_named(rival)[-COMPARED_LESSONS:])
        new = np.array([sample.vector for sample in samples])
        return bool(self._verifier.same_object(new, known, dict.fromkeys(known, rival)))

    def _reach_back(self, edit: Edit, lesson_id: int) -> None:
        catalogue = edit.catalogue
        denied = catalogue.denials_in(lesson_id)
        if not denied.labels and len(catalogue.histories[lesson_id].statements) == 1:
            return
        doubted = {
            number
            for number, lesson in catalogue.lessons.items()
            if number < lesson_id
            if lesson.name in denied.not_names or {*lesson.categories} & {*denied.not_categories}
        }
        same: set[int] = set()
        if doubted:
            settled = _settled_as_the_same(catalogue, lesson_id, bool(denied.not_names))
            views = self._short_term.vectors_of([lesson_id, *doubted, *settled])
            if (shown := views.pop(lesson_id, None)) is not None:
                odds = self._verifier.same_object(shown, views, catalogue.lessons)
                same = odds.keys() - _spared(catalogue, denied.not_names, odds, views)
        edit.relabel(editing.corrected_from(catalogue, lesson_id, same & doubted))


def _spared(
    catalogue: Catalogue,
    denied: Sequence[int],
    odds: Mapping[int, float],
    views: Mapping[int, Floats],
) -> set[int]:
    """The lessons of each name that the matches would wipe out, unless one of them is sure.

    With no other thing of that name to compare, a look-alike passes for the real one. The more
    showings gave the name, the less likely it was a slip: each asks for another unit of log odds.
    """
    spared: set[int] = set()
    for lessons in map(catalogue.lessons_named, denied):
        if lessons and all(number in odds for number in lessons):
            showings = sum(len(views[number]) >= FEW_VIEWS for number in lessons)
            if max(odds[number] for number in lessons) < min(showings, MOST_DOUBT):
                spared.update(lessons)
    return spared


def _settled_as_the_same(catalogue: Catalogue, lesson_id: int, by_name: bool) -> list[int]:
    """Lessons that are known to show this thing. Beside them, a look-alike shows as what it is.

    The lesson just before is none: it may be the very one whose `taken_for` is now being answered.
    """
    name = catalogue.lessons[lesson_id].name if by_name else 0
    return [
        number
        for number, lesson in catalogue.lessons.items()
        if any(s.source == lesson_id for s in catalogue.histories[number].statements)
        or (name and lesson.name == name and number != lesson_id - 1 and not lesson.yields_to)
    ][-COMPARED_LESSONS:]


def _outweighs(edit: Edit, rival: int, name: int, new_views: int) -> bool:
    def views(label: int) -> int:
        return len(edit.tables.views_of(edit.catalogue.lessons_named(label))) if label else 0

    own = views(name) + new_views
    return own < OWN_STANDING and OUTWEIGHS * own <= views(rival)


def receipt_of(catalogue: Catalogue, snapshot: Snapshot, lesson_id: int) -> Receipt:
    said = catalogue.labels_of(lesson_id)
    groups = {
        text: learnt_group(catalogue, snapshot, catalogue.id_of(text)) for text in said.categories
    }
    return Receipt(lesson_id, said, groups, catalogue.latest_in(lesson_id))
