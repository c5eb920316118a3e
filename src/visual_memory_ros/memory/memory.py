"""The memory's facade. Each operation is on disk when it returns, or has changed nothing."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.memory import mending, overview
from visual_memory_ros.memory.answer import Answer, Outcome
from visual_memory_ros.memory.consolidation.handover import Handover
from visual_memory_ros.memory.consolidation.wire import Responder
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.memory.importing import copy_lessons
from visual_memory_ros.memory.labels import editing
from visual_memory_ros.memory.labels.lessons import Labels, Receipt, Sample
from visual_memory_ros.memory.labels.spelling import clean_label
from visual_memory_ros.memory.parameters import MemoryParameters
from visual_memory_ros.memory.recall import Evidence, Recall
from visual_memory_ros.memory.sighting import Sighting
from visual_memory_ros.memory.storage.file import MemoryFile
from visual_memory_ros.memory.storage.packing import view_jpeg
from visual_memory_ros.memory.store import Store, learnt_group
from visual_memory_ros.memory.teaching import Teaching, receipt_of
from visual_memory_ros.memory.upgrading import Extract, follow_release, rebuild
from visual_memory_ros.profiles import DEFAULT, PROFILES, Profile

MAX_FEATURE = 1_000.0
"""Far above any real feature, and far below the range of the float16 in which they are stored."""
GLANCED_AT = 4
"""Views of a new lesson by which the memory says what it took the object for."""
_DEFAULT_PARAMETERS = MemoryParameters()


class Memory:
    """Works on feature vectors, and is safe to call from several threads.

    `read_only` takes a private copy of the file, so it needs no lock and changes nothing.
    `profile` is a name, or a shipped profile with other settings; the file keeps only its name.
    """

    def __init__(
        self,
        path: Path | str | None = None,
        profile: str | Profile | None = None,
        parameters: MemoryParameters = _DEFAULT_PARAMETERS,
        read_only: bool = False,
        namespace: str = "",
    ) -> None:
        variant = None
        if isinstance(profile, Profile):
            variant, profile = profile, profile.name
        profile = profile and profile.lower()
        if profile and profile not in PROFILES:
            raise VisualMemoryError(f"there is no profile {profile!r}; use {' or '.join(PROFILES)}")
        self.parameters = parameters
        self._recall: Recall | None = None
        self._always_ready = False
        path = None if path is None else Path(path).expanduser()
        file = MemoryFile(path, profile or DEFAULT.name, read_only, namespace)
        try:
            self._store = Store(file, self._changed, variant)
            if profile and profile != self.profile.name:
                raise VisualMemoryError(
                    f"{path} has the profile {self.profile.name!r}, not {profile!r};"
                    " leave the profile out, or import it into a new memory"
                )
            follow_release(self._store)
            file.finish_opening()
        except BaseException:
            file.close()
            raise
        self._teaching = Teaching(self._store, parameters)
        handover = Handover(self._store)
        self.offer, self.accept = Responder(handover.offer), Responder(handover.accept)

    def close(self) -> None:
        with self._store.lock:
            self._store.file.close()

    @property
    def profile(self) -> Profile:
        return self._store.profile

    @property
    def fingerprint(self) -> str:
        return self._store.state.fingerprint

    @property
    def revision(self) -> int:
        return self._store.state.revision

    @property
    def latest_utterance(self) -> int:
        return self._store.catalogue.latest_utterance

    @property
    def names(self) -> list[str]:
        catalogue = self._store.catalogue
        return catalogue.texts(catalogue.names)

    @property
    def categories(self) -> list[str]:
        catalogue = self._store.catalogue
        return catalogue.texts(catalogue.categories)

    def group(self, category: str) -> str:
        """The group that a category has, or would get."""
        catalogue = self._store.catalogue
        if label := catalogue.id_of(catalogue.category_text(category)):
            return learnt_group(catalogue, self._store.snapshot, label)
        return self._teaching.new_group(category)

    def spelling(self, text: str) -> str:
        """The memory's own text for a label or an alias; any other text as it is."""
        label = self._store.catalogue.get(text)
        return label.text if label else text

    def adopt(self, fingerprint: str, extract: Extract) -> None:
        """Makes the stored vectors those of this extractor, from their pixels if need be."""
        if fingerprint != self.fingerprint:
            with self._store.edit() as edit:
                rebuild(edit, fingerprint, extract)

    def teach(
        self, samples: Sequence[Sample], labels: Labels, request_id: str = "", lesson_id: int = 0
    ) -> Receipt:
        """Starts a lesson, or adds views and labels to the one given, if that is still there."""
        said = labels.cleaned()
        if not samples and not lesson_id:
            raise RefusalError(ErrorCode.BAD_IMAGE, "a lesson needs at least one view")
        for sample in samples:
            self.check(sample.vector)
        with self._store.lock:
            taken_for = self._taken_for(samples, said, lesson_id)
            with self._store.edit() as edit:
                receipt = self._teaching.teach(edit, lesson_id, samples, said, taken_for)
                edit.remember(request_id, receipt.lesson_id)
            return receipt

    def _taken_for(self, samples: Sequence[Sample], said: Labels, lesson_id: int) -> str:
        """The name by which the object is known, if it is given another and that is not denied."""
        catalogue = self._store.catalogue
        if not (said.name and samples and catalogue.names) or catalogue.labels_of(lesson_id).name:
            return ""
        some = samples[:: -(-len(samples) // GLANCED_AT)]
        name = self.recall().name_of(sample.vector for sample in some)
        return "" if name in map(self.spelling, (said.name, said.not_name)) else name

    def add_views(self, lesson_id: int, samples: Sequence[Sample]) -> int:
        """Goes on with a lesson, and says how many of the views were new."""
        for sample in samples:
            self.check(sample.vector)
        with self._store.lock:
            store, threshold = self._store, self.parameters.insertion_threshold
            if not store.short_term.any_new(store.catalogue, lesson_id, samples, threshold):
                return 0  # An object that is held still costs no write and no learning.
            with store.edit() as edit:
                return self._teaching.add_views(edit, lesson_id, samples)

    def check(self, vector: Floats) -> None:
        if vector.shape != (self.profile.size,) or not np.abs(vector).max() < MAX_FEATURE:
            raise RefusalError(
                ErrorCode.BAD_IMAGE,
                f"a feature vector needs {self.profile.size} finite values of a sane size",
            )

    def has_lesson(self, lesson_id: int) -> bool:
        return lesson_id in self._store.catalogue.lessons

    def receipt(self, lesson_id: int) -> Receipt:
        return receipt_of(self._store.catalogue, self._store.snapshot, lesson_id)

    def lesson_of_request(self, request_id: str) -> int | None:
        """The lesson that a request made or deleted, even before a restart; None for a new one."""
        with self._store.lock:
            return self._store.tables.lesson_of_request(request_id)

    def undo(self, lesson_id: int = 0, request_id: str = "", utterance_id: int = 0) -> Outcome:
        """Takes back a whole lesson, or one utterance, by default the last; gives the lesson."""
        with self._store.edit() as edit:
            if lesson_id and not utterance_id:
                undone = mending.undo_lesson(edit, lesson_id)
            else:
                undone = mending.undo_utterance(edit, utterance_id)
            edit.remember(request_id, undone)
        return undone

    def delete(self, lesson_id: int = 0, view_id: int = 0, request_id: str = "") -> Outcome:
        """Deletes one view, or else a lesson; gives the lesson."""
        with self._store.edit() as edit:
            deleted = mending.delete(edit, lesson_id, view_id)
            edit.remember(request_id, deleted)
        return deleted

    def forget(self, label: str, request_id: str = "") -> None:
        with self._store.edit() as edit:
            catalogue = edit.catalogue
            # Also a label that was corrected away, whose text is kept for undo.
            label_id = catalogue.id_of(clean_label(label)) or catalogue.find(label)
            edit.relabel(editing.without_label(catalogue, label_id))
            edit.remember(request_id, 0)

    def rename(self, old: str, new: str, merge: bool = False, request_id: str = "") -> None:
        new = clean_label(new)
        with self._store.edit() as edit:
            label_id, group = edit.catalogue.find(old), self._teaching.new_group(new)
            edit.relabel(editing.renamed(edit.catalogue, label_id, new, group, merge))
            edit.remember(request_id, 0)

    def alias(self, label: str, alias: str, request_id: str = "") -> int:
        """Gives the id of this utterance, or 0 if the two were one label already."""
        alias = clean_label(alias)
        with self._store.edit() as edit:
            before = edit.catalogue
            label_id, utterance = before.main_label(before.find(label)), before.last_utterance + 1
            edit.relabel(editing.aliased(before, label_id, alias, utterance))
            edit.remember(request_id, 0)
        return 0 if edit.catalogue is before else utterance

    def remove_alias(self, alias: str, request_id: str = "") -> None:
        with self._store.edit() as edit:
            edit.relabel(editing.unaliased(edit.catalogue, edit.catalogue.find(alias)))
            edit.remember(request_id, 0)

    def learn_from(self, path: Path | str, extract: Extract) -> Outcome:
        """Teaches the lessons of another memory that this one lacks, and says how many."""
        with closing(Memory(path, read_only=True)) as source, self._store.edit() as edit:
            return copy_lessons(source._store, edit, extract)

    def save(self, path: Path | str) -> None:
        """Writes a whole copy under a name that is not yet taken."""
        with self._store.lock:
            self._store.file.save(Path(path).expanduser())

    def keep_ready(self) -> None:
        """From now on each write rebuilds the `Recall` at once, so that no frame waits for that."""
        self.recall().prepare()
        self._always_ready = True

    def retune(self, parameters: MemoryParameters) -> None:
        """Takes over those parameters that may change while it is open."""
        with self._store.lock:
            self.parameters, self._teaching = parameters, Teaching(self._store, parameters)
            self._recall = self._new_recall()

    def _changed(self) -> None:
        if self._always_ready:
            self._recall = self._new_recall()

    def _new_recall(self) -> Recall:
        recall = Recall(self._store, self._recall, self.parameters.boldness)
        if self._always_ready:
            recall.prepare()
        return recall

    def recall(self) -> Recall:
        if self._always_ready and self._recall:
            return self._recall
        with self._store.lock:
            if self._recall is None or self._recall.revision != self.revision:
                self._recall = self._new_recall()
            return self._recall

    def recognize(self, vector: Floats) -> Answer:
        self.check(vector)
        return self.recall().answer(vector, Evidence())

    def sightings(self, vectors: Floats, cues: Floats, labels: Sequence[str]) -> list[Sighting]:
        for vector in vectors:
            self.check(vector)
        return self.recall().sightings(vectors, cues, labels)

    def confusions(self, count: int) -> list[tuple[str, str, float]]:
        return self.recall().confusions(count)

    def catalogue(self, label: str | None = None) -> list[overview.LabelInfo]:
        """Every name and category, or those spelt `label`."""
        with self._store.lock:
            infos, catalogue = overview.label_infos(self._store), self._store.catalogue
        if label is None:
            return infos
        text = catalogue.labels[catalogue.main_label(catalogue.find(label))].text
        return [info for info in infos if info.text == text]

    def status(self) -> overview.Status:
        return overview.status(self._store)

    def lessons(self, label: str | None = None) -> list[overview.LessonInfo]:
        return overview.lesson_infos(self._store, label)

    def pictures(self, view_ids: Iterable[int]) -> dict[int, bytes]:
        """The packed pixels of those views that exist and have any."""
        with self._store.lock:
            views = self._store.tables.view_data(view_ids)
        return {view.id: view.pixels for view in views if view.pixels}

    def key_views(self, label: str, limit: int) -> list[bytes]:
        """JPEGs of what was taught with this label, the most representative first."""
        with self._store.lock:
            catalogue = self._store.catalogue
            lessons = catalogue.lessons_giving(catalogue.main_label(catalogue.find(label)))
            return list(map(view_jpeg, self._store.tables.key_views(lessons, limit)))
