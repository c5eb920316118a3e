"""The tutor's state machine: guesses while it watches, and gathers views once it is told."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from visual_memory_ros.features.view import make_view
from visual_memory_ros.memory.answer import Outcome
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.memory.labels.lessons import Labels, Receipt, Sample
from visual_memory_ros.memory.labels.spelling import COLOUR
from visual_memory_ros.memory.memory import Memory
from visual_memory_ros.memory.recall import Evidence
from visual_memory_ros.memory.storage.packing import pack_view
from visual_memory_ros.tutor.events import (
    LabelEvent,
    Observation,
    Progress,
    Recognition,
    RecognitionEvent,
)
from visual_memory_ros.tutor.good_views import TOO_FEW, is_sound, too_few_message
from visual_memory_ros.tutor.idempotency import RequestLog, result_or_raise, result_or_refusal
from visual_memory_ros.tutor.label_binding import RecentShowings
from visual_memory_ros.tutor.parameters import TutorParameters
from visual_memory_ros.tutor.showing import SECOND, OpenLesson, SensoryBuffer, Showing

MAX_REMEMBERED = 1_000
"""How many lessons' progress, and how many label events that nobody has taken, are kept."""
CHOSEN_PATIENCE = 6
"""Times the usual: a thing that was just pointed out has all its frames still to come."""
_GREY_CAMERA = "a grey camera cannot learn colour"
_DEFAULT_PARAMETERS = TutorParameters()


class Tutor:
    """One thread calls `observe`, and never waits for the disk; any others call the rest."""

    def __init__(
        self,
        memory: Memory,
        parameters: TutorParameters = _DEFAULT_PARAMETERS,
        first_id: int = 1,
        patience: float = 0.0,
    ) -> None:
        """A label waits up to `patience` seconds for other threads to bring a good view."""
        self._patience = patience
        self._memory = memory
        self._recent = RecentShowings(parameters)
        self.retune(parameters)
        self._unused_id = first_id
        self._lessons: dict[int, OpenLesson] = {}
        self._events: deque[LabelEvent] = deque(maxlen=MAX_REMEMBERED)
        self._showings_lock = threading.Condition()
        """Guards the recent showings and their lessons, and is held only briefly. Each frame
        notifies it."""
        self._requests = RequestLog(memory)
        memory.keep_ready()

    def retune(self, parameters: TutorParameters) -> None:
        self._steady_after = round(parameters.steady_seconds * SECOND)
        self._recent.retune(parameters)

    def observe(self, observation: Observation) -> Recognition:
        """Buffers one frame's view, and answers from all that its track has shown so far."""
        recall, vector = self._memory.recall(), observation.vector
        if vector is None or observation.fingerprint != recall.fingerprint:
            hidden = observation.hidden_track_id
            observation, vector = Observation(observation.stamp, hidden_track_id=hidden), None
        else:
            self._memory.check(vector)
        with self._showings_lock:
            showing, events = self._recent.advance(observation)
            self._showings_lock.notify_all()
            if showing is None or vector is None:
                return Recognition(events=events)
            lesson = showing.lesson
            progress = lesson.progress(self._recent.now) if lesson and not lesson.ended else None
            if observation.in_doubt:  # It may be another object, so it answers for itself.
                alone = recall.answer(vector, Evidence(), observation.has_colour)
                return Recognition(alone, showing.hypothesis_of(alone), events, progress)
            answer = showing.answer
            if is_sound(observation) or not showing.quality.good:
                answer = recall.answer(vector, showing.evidence, observation.has_colour)
            hypothesis_id = showing.hypothesise(answer, self._unused_id)
            self._unused_id += hypothesis_id == self._unused_id
            events += showing.announce(self._steady_after)
            return Recognition(answer, hypothesis_id, events, progress)

    def end_showings(self) -> list[RecognitionEvent]:
        """Frames have stopped coming, so nothing counts as in view."""
        with self._showings_lock:
            return self._recent.end_showings()

    def is_settled(self) -> bool:
        """False while the object in view has given no good view yet, or may have been swapped."""
        with self._showings_lock:
            return all(showing.is_settled for showing in self._recent.showings)

    def track_in_view(self) -> int:
        with self._showings_lock:
            return self._recent.track_in_view()

    def label(
        self,
        labels: Labels,
        track_id: int = 0,
        stamp: int = 0,
        request_id: str = "",
        held_up_since: int | None = None,
    ) -> Receipt:
        """Starts a lesson from the buffered views of a showing, or adds labels to its lesson.

        A label that was held up counts only if the track `held_up_since` is still in view.
        """
        # The object is chosen before waiting for another command, during which it may be swapped.
        with self._showings_lock:
            if self._recent.is_in_doubt() and not track_id:
                stamp = stamp or self._recent.stamp
                self._showings_lock.wait_for(lambda: not self._recent.is_in_doubt(), self._patience)
            if held_up_since is None:
                bound = result_or_refusal(lambda: self._recent.bind_label(track_id, stamp))
            else:
                bound = result_or_refusal(lambda: self._recent.bind_held_up(held_up_since))
            if isinstance(bound, Showing):
                self._await_good_view(bound)

        def carry_out(request: str) -> Receipt:
            said = labels.cleaned()
            return self._teach(result_or_raise(bound), said, request)

        return self._requests.once("label", request_id, carry_out, self._memory.receipt)

    def label_chosen(
        self, labels: Labels, choose: Callable[[], int], request_id: str = ""
    ) -> Receipt:
        """Labels the track that `choose` has attention start, once that has given a good view.

        A replay has nobody to point, so the lesson is recorded with its views.
        """

        def carry_out(request: str) -> Receipt:
            said, track_id = labels.cleaned(), choose()
            with self._showings_lock:
                arrived = self._showings_lock.wait_for
                arrived(
                    lambda: self._recent.has_good_view(track_id), CHOSEN_PATIENCE * self._patience
                )
                showing = self._recent.bind_label(track_id, 0)
            return self._teach(showing, said, request, with_views=True)

        return self._requests.once("label", request_id, carry_out, self._memory.receipt)

    def confirm(self, hypothesis_id: int, request_id: str = "") -> Receipt:
        """Teaches an earlier answer of the robot's as the label of the showing that it was for."""

        def carry_out(request: str) -> Receipt:
            with self._showings_lock:
                showing, guess = self._recent.hypothesis(hypothesis_id)
                self._await_good_view(showing)
            if guess == Labels():
                raise RefusalError(
                    ErrorCode.BAD_LABEL, "that hypothesis was 'unknown'; give a label instead"
                )
            known = {"", *self._memory.names, *self._memory.categories}
            if not known >= {guess.name, *guess.categories}:
                raise RefusalError(
                    ErrorCode.STALE_HYPOTHESIS, "a label of that hypothesis has since been removed"
                )
            return self._teach(showing, guess, request)

        return self._requests.once("confirm", request_id, carry_out, self._memory.receipt)

    def _await_good_view(self, showing: Showing) -> None:
        """Call it with the showings' lock, which it frees meanwhile."""
        self._showings_lock.wait_for(lambda: showing.left or showing.quality.good, self._patience)

    def _teach(
        self, showing: Showing, said: Labels, request: str, with_views: bool = False
    ) -> Receipt:
        visible = said if showing.has_colour else self._without_colours(said)
        with self._showings_lock:
            seen, stamp = showing.buffer.views(), showing.stamp
            lesson = showing.lesson if self._continues_lesson(showing, visible) else None
        samples = self._samples(seen)
        if not showing.quality.good:
            raise RefusalError(
                ErrorCode.POOR_VIEW,
                "there is no good view of it yet; hold it nearer, and cover less of it",
            )
        if not samples and not lesson:
            raise RefusalError(
                ErrorCode.STALE_TRACK, "no view of that track is left; show it again"
            )
        receipt = self._memory.teach(samples, visible, request, lesson.id if lesson else 0)
        with self._showings_lock:
            now = self._recent.now
            showing.lesson = lesson = lesson or OpenLesson(
                receipt.lesson_id, now, good_views=len(seen)
            )
            lesson.stopped, lesson.ended = False, showing.left
            lesson.count(receipt.new_views, now)
            # A lesson that has only just begun may yet get its views.
            unpromising = lesson.ended or showing.quality.unsound > showing.quality.good
            too_few = lesson.progress(now).too_few_views and unpromising
            self._lessons[lesson.id] = lesson
            if len(self._lessons) > MAX_REMEMBERED:
                del self._lessons[next(iter(self._lessons))]
        event = LabelEvent(
            "label", stamp, showing.track_id, lesson.id, receipt.utterance_id, labels=said
        )
        if with_views and samples:
            lesson.recorded_as = replace(event, action="teach_image")
            self._record_views(lesson, samples)
        else:
            self._events.append(event)
        remarks = receipt.remarks
        if visible != said:
            remarks += (_GREY_CAMERA,)
        if too_few:
            remarks += (too_few_message(lesson.good_views),)
        return replace(receipt, remarks=remarks, too_few_views=too_few)

    def _continues_lesson(self, showing: Showing, said: Labels) -> bool:
        """Whether a label adds to the showing's lesson.

        After a stop it does only while the object is still taken for what was taught: a swap that
        the tracker missed must not overwrite a finished lesson.
        """
        if not showing.lesson or not self._memory.has_lesson(showing.lesson.id):
            return False
        taught = self._memory.receipt(showing.lesson.id).labels
        answer = showing.answer
        unchanged = not showing.lesson.stopped or not showing.buffer.views()
        denied = set(map(self._memory.spelling, (said.not_name, *said.not_categories))) - {""}
        corrected = denied.intersection((taught.name, *taught.categories))
        if taught.name:
            return unchanged or bool(corrected) or answer.name == taught.name
        return unchanged or bool(corrected) or {*taught.categories} <= {*answer.categories}

    def _without_colours(self, said: Labels) -> Labels:
        given, denied = (
            tuple(word for word in words if self._memory.group(word) != COLOUR)
            for words in (said.categories, said.not_categories)
        )
        rest = replace(said, categories=given, not_categories=denied)
        if rest == Labels():
            raise RefusalError(ErrorCode.BAD_LABEL, f"{_GREY_CAMERA}; teach a name or a shape")
        return rest

    def _samples(self, observations: Iterable[Observation]) -> list[Sample]:
        return [
            Sample(make_view(seen.crop, seen.mask), seen.vector)
            for seen in observations
            if seen.crop is not None and seen.vector is not None
            if seen.fingerprint == self._memory.fingerprint
        ]

    def commit(self) -> None:
        """Stores the views that lessons have gathered since the last call."""
        with self._requests.lock:
            for lesson in self._lessons.values():
                with self._showings_lock:
                    seen = lesson.unsaved.views()
                if not seen:
                    continue
                samples = self._samples(seen)
                if added := self._memory.add_views(lesson.id, samples):
                    self._record_views(lesson, samples)
                with self._showings_lock:
                    lesson.unsaved.drop_until(seen[-1].stamp)
                    lesson.count(added, self._recent.now)

    def _record_views(self, lesson: OpenLesson, samples: Sequence[Sample]) -> None:
        if lesson.recorded_as:
            distinct = {sample.vector.tobytes(): sample.view for sample in reversed(samples)}
            event = replace(lesson.recorded_as, stamp=self._recent.stamp)
            self._events.extend(
                replace(event, view=pack_view(view)) for view in reversed(distinct.values())
            )

    def stop(self, lesson_id: int = 0) -> int:
        """Ends the lesson that is gathering views, but no other than one given; gives its id."""
        with self._requests.lock:
            with self._showings_lock:
                showing = next(iter(self._recent.showings[-1:]), None)
                if not showing or not showing.lesson or showing.lesson.ended:
                    raise RefusalError(ErrorCode.NO_LESSON, "no lesson is under way")
                lesson = showing.lesson
                if lesson_id not in (0, lesson.id):
                    raise RefusalError(ErrorCode.NO_LESSON, f"lesson {lesson_id} is not under way")
                lesson.stopped = lesson.ended = True
                showing.buffer = SensoryBuffer()
            self._record_event("stop", track_id=showing.track_id, lesson_id=lesson.id)
            self.commit()
            return lesson.id

    def progress(self, lesson_id: int) -> Progress:
        with self._showings_lock:
            lesson = self._lessons.get(lesson_id) or OpenLesson(
                lesson_id, 0, good_views=TOO_FEW, ended=True
            )
            return lesson.progress(self._recent.now)

    def teach_image(
        self, samples: Sequence[Sample], labels: Labels, request_id: str = ""
    ) -> Receipt:
        """One lesson, with an event for each view."""

        def carry_out(request: str) -> Receipt:
            receipt = self._memory.teach(samples, labels, request)
            ids = {"lesson_id": receipt.lesson_id, "utterance_id": receipt.utterance_id}
            for sample in samples:
                self._record_event("teach_image", **ids, labels=labels, view=pack_view(sample.view))
            return receipt

        return self._requests.once("teach_image", request_id, carry_out, self._memory.receipt)

    def undo(self, lesson_id: int = 0, request_id: str = "", utterance_id: int = 0) -> Outcome:
        def carry_out(request: str) -> Outcome:
            utterance = utterance_id or (0 if lesson_id else self._memory.latest_utterance)
            undone = self._memory.undo(lesson_id, request, utterance)
            self._record_event("undo", lesson_id=int(undone), utterance_id=utterance)
            return undone

        return self._requests.once("undo", request_id, carry_out, _done_before)

    def delete(self, lesson_id: int = 0, view_id: int = 0, request_id: str = "") -> Outcome:
        def carry_out(request: str) -> Outcome:
            deleted = self._memory.delete(lesson_id, view_id, request)
            self._record_event("delete", lesson_id=int(deleted), view_id=view_id)
            return deleted

        return self._requests.once("delete", request_id, carry_out, _done_before)

    def alias(self, label: str, alias: str, request_id: str = "") -> int:
        """With no label, removes the alias. Gives the id of the utterance, or 0."""

        def carry_out(request: str) -> int:
            utterance = 0
            if label:
                utterance = self._memory.alias(label, alias, request)
            else:
                self._memory.remove_alias(alias, request)
            self._record_event("alias", utterance_id=utterance, label=label, new_label=alias)
            return utterance

        return self._requests.once("alias", request_id, carry_out, int)

    def forget(self, label: str, request_id: str = "") -> None:
        def carry_out(request: str) -> None:
            self._memory.forget(label, request)
            self._record_event("forget", label=label)

        self._requests.once("forget", request_id, carry_out, lambda _: None)

    def rename(self, old: str, new: str, merge: bool = False, request_id: str = "") -> None:
        def carry_out(request: str) -> None:
            self._memory.rename(old, new, merge, request)
            self._record_event("rename", label=old, new_label=new, merge=merge)

        self._requests.once("rename", request_id, carry_out, lambda _: None)

    def take_events(self) -> list[LabelEvent]:
        with self._showings_lock:
            return [self._events.popleft() for _ in range(len(self._events))]

    def _record_event(self, action: str, **details: Any) -> None:
        """Records a change, and ends the lessons that it deleted."""
        with self._showings_lock:
            self._events.append(LabelEvent(action, self._recent.stamp, **details))
            for lesson in self._lessons.values():
                lesson.ended |= not self._memory.has_lesson(lesson.id)


def _done_before(lesson_id: int) -> Outcome:
    return Outcome(lesson_id, "that was done before the restart")
