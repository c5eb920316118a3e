"""The nodes' stages in one process, paced by the frames' stamps and not by a clock."""

from dataclasses import dataclass, replace
from itertools import pairwise
from time import perf_counter

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.attention.target import AttendedFrame
from visual_memory_ros.camera.frame import Frame
from visual_memory_ros.features.stage import TrackFeatures
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.memory.labels.lessons import Receipt
from visual_memory_ros.memory.storage.packing import unpack_view
from visual_memory_ros.segregation.parameters import SegregationParameters
from visual_memory_ros.segregation.stage import Segregation
from visual_memory_ros.tutor.events import LabelEvent, Recognition
from visual_memory_ros.tutor.pacing import RoundPacing
from visual_memory_ros.tutor.parameters import TutorParameters
from visual_memory_ros.tutor.perception import observation_from
from visual_memory_ros.tutor.showing import SECOND
from visual_memory_ros.tutor.tutor import Tutor
from visual_memory_ros.visual_memory import VisualMemory

STAGES = ("attention", "segregation", "features", "memory", "consolidation")


@dataclass(frozen=True)
class FrameResult:
    attended: AttendedFrame
    mask: Mask | None
    """The object without the hand, at the size of the target's crop."""
    vector: Floats | None
    recognition: Recognition
    seconds: dict[str, float]
    """The time that each of `STAGES` took."""


class _RepeatedIds:
    """Maps the ids of a recorded run to those that the same things got in this one."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self.ids: dict[int, int] = {}

    def repeated(self, recorded: int) -> int:
        if recorded not in self.ids and recorded in self.ids.values():
            raise RefusalError(
                ErrorCode.UNKNOWN_LESSON, f"{self._noun} {recorded} is not in the bag"
            )
        # One from before the recording is in the memory that the replay began with.
        return self.ids.get(recorded, recorded)


class Pipeline:
    def __init__(
        self,
        memory: VisualMemory,
        attention: AttentionParameters | None = None,
        segregation: SegregationParameters | None = None,
        tutor: TutorParameters | None = None,
    ) -> None:
        self.memory = memory
        self.attention = Attention(attention or AttentionParameters())
        self.segregation = Segregation(segregation or SegregationParameters())
        self.features = TrackFeatures(memory.extractor)
        self.tutor = Tutor(memory.core, tutor or TutorParameters())
        self._committed_at, self._pacing = 0, RoundPacing()
        self._lessons, self._utterances = _RepeatedIds("lesson"), _RepeatedIds("utterance")

    def process(self, frame: Frame) -> FrameResult:
        times = [perf_counter()]
        attended = self.attention.process(frame)
        times.append(perf_counter())
        target, extractor = attended.target, self.memory.extractor
        figure = self.segregation.process(target) if target else None
        observation = observation_from(attended, figure)
        times.append(perf_counter())
        if target:
            vector = self.features.process(
                target.track_id, target.crop, observation.mask, target.key_frame
            )
            observation = replace(observation, vector=vector, fingerprint=extractor.fingerprint)
        times.append(perf_counter())
        recognition = self.tutor.observe(observation)
        times.append(perf_counter())
        if abs(frame.stamp - self._committed_at) >= SECOND:
            self._committed_at = frame.stamp
            self.tutor.commit()
        for _ in range(self._pacing.steps_due(frame.stamp, recognition.lesson is not None)):
            if not self.memory.long_term.step():
                break
        times.append(perf_counter())
        seconds = (end - start for start, end in pairwise(times))
        return FrameResult(
            attended,
            observation.mask,
            observation.vector,
            recognition,
            dict(zip(STAGES, seconds, strict=True)),
        )

    def apply(self, event: LabelEvent) -> int:
        """Repeats a change that a recorded run made to its memory, or raises the refusal.

        Gives the id that the event's lesson has here, or 0.
        """
        match event.action:
            case "label":
                self._note(event, self.tutor.label(event.labels, stamp=event.stamp))
            case "teach_image":
                view = unpack_view(event.view)
                samples = [self.memory.sample(view.image, view.mask)]
                if event.utterance_id and event.utterance_id in self._utterances.ids:
                    self.memory.core.add_views(self._lessons.ids[event.lesson_id], samples)
                else:
                    self._note(event, self.tutor.teach_image(samples, event.labels))
            case "stop":
                self.tutor.stop(self._lessons.repeated(event.lesson_id))
            case "undo" if event.utterance_id:
                self.tutor.undo(utterance_id=self._utterances.repeated(event.utterance_id))
            case "undo":
                self.tutor.undo(self._lessons.repeated(event.lesson_id))
            case "delete" if not event.view_id:  # A replay's views are not those of the run.
                self.tutor.delete(self._lessons.repeated(event.lesson_id))
            case "alias":
                utterance = self.tutor.alias(event.label, event.new_label)
                self._utterances.ids[event.utterance_id] = utterance
            case "forget":
                self.tutor.forget(event.label)
            case "rename":
                self.tutor.rename(event.label, event.new_label, event.merge)
            case _:
                raise RefusalError(
                    ErrorCode.UNAVAILABLE, f"a replay cannot repeat {event.action!r}"
                )
        return self._lessons.ids.get(event.lesson_id, 0)

    def _note(self, event: LabelEvent, receipt: Receipt) -> None:
        self._lessons.ids[event.lesson_id] = receipt.lesson_id
        self._utterances.ids[event.utterance_id] = receipt.utterance_id

    def finish(self) -> None:
        """Stores the last views, and lets the long-term memory settle."""
        self.tutor.commit()
        self.memory.consolidate()
