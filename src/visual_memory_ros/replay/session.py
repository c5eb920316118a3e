"""One pass of a recording through the pipeline, which feeds the scorer and the report."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from visual_memory_ros.camera.decoding import Message
from visual_memory_ros.camera.errors import CameraError
from visual_memory_ros.camera.frame import Frame
from visual_memory_ros.camera.recording import RecordedImage, Recording
from visual_memory_ros.pipeline import STAGES, Pipeline
from visual_memory_ros.replay.blank_labels import BlankLabels
from visual_memory_ros.replay.forgetting import ForgettingMeter
from visual_memory_ros.replay.frame_record import FrameRecord
from visual_memory_ros.replay.gallery import Gallery
from visual_memory_ros.replay.history import History
from visual_memory_ros.replay.labels import Span, span_at
from visual_memory_ros.replay.scoring import Scorer
from visual_memory_ros.replay.teaching import EVENT_TYPE, ReplayTutor

ANSWER_HOLD_SECONDS = 0.25
"""Seconds for which an answer stands when the images that follow cannot be used."""


class Session:
    def __init__(self, recording: Recording, pipeline: Pipeline, spans: Sequence[Span]) -> None:
        self.recording, self.spans = recording, spans
        self._pipeline = pipeline
        core = pipeline.memory.core
        self._event_topics = [] if spans else _event_topics(recording)
        self.tutor = ReplayTutor(pipeline, spans, recording.warn)
        self.scorer = Scorer(spans, core.names, core.categories, core.group)
        self.history = History(core.status, recording.duration)
        self.gallery = Gallery(bool(self.scorer.tests))
        self.rectified = pipeline.attention.rectified
        self.blank_labels = None if spans or self._event_topics else BlankLabels()
        self._forgetting = ForgettingMeter(spans, self.scorer, core.recognize)
        self._seconds: dict[str, array[float]] = defaultdict(lambda: array("f"))
        self._frames: Counter[str] = Counter()
        self._latest = FrameRecord(0, 0.0)
        self.image_size = (0, 0)

    def records(self) -> Iterator[FrameRecord]:
        """One for each image. The first comes only when some frame has gone through every stage."""
        early: list[FrameRecord] = []
        for recorded in self._images(self.recording.read(self._event_topics)):
            self.tutor.before(recorded.t)
            record = self._process(recorded)
            self._watch(record, recorded.frame)
            self.tutor.after(record)
            early.append(record)
            if self.image_size != (0, 0):
                yield from early
                early.clear()
        self.tutor.finish()
        started = perf_counter()
        self._pipeline.finish()
        self._seconds["consolidation"][-1] += perf_counter() - started
        self.history.sample(self._latest.t)
        if not self._frames["with_object"]:
            self.recording.warn(
                "no object was found in any frame; it must be held in a hand, and with depth lie "
                "between the parameters min_distance and max_distance"
            )
        for test in self.scorer.tests.values():
            if not test.frames:
                self.recording.warn(
                    f"row {test.span.row}: no image falls in it, so it has no score"
                )
            elif 2 * test.frames_with_object < test.frames:
                empty = test.frames - test.frames_with_object
                self.recording.warn(
                    f"row {test.span.row}: nothing was in view in {empty} of its {test.frames} "
                    "frames, which count as 'unknown'; check its times"
                )

    def summary(self) -> dict[str, Any]:
        memory, topics = self._pipeline.memory, self.recording.topics
        return {
            "bag": str(self.recording.path),
            "camera": {"kind": topics.kind, "size": self.image_size, "topics": topics.roles()},
            "profile": memory.core.profile.name,
            "duration": round(self._latest.t, 3),
            "frames": self._frames["all"],
            "frames_with_object": self._frames["with_object"],
            "frames_left_out": self._frames["left_out"],
            "warnings": list(self.recording.warnings),
            "memory": {
                "names": memory.names,
                "categories": memory.categories,
                "lessons": self.history.memory_sizes[-1][1].lessons,
            },
            **self.scorer.summary(),
            "forgetting": self._forgetting.summary(),
            "milliseconds": {s: _spread(self._seconds[s]) for s in ("decoding", *STAGES)},
        }

    def _images(self, items: Iterable[RecordedImage | Message]) -> Iterator[RecordedImage]:
        started = perf_counter()
        for item in items:
            if not isinstance(item, RecordedImage):
                self.tutor.add_event(item)
            else:
                if item.frame is not None:
                    self._seconds["decoding"].append(perf_counter() - started)
                yield item
            started = perf_counter()

    def _process(self, recorded: RecordedImage) -> FrameRecord:
        if recorded.frame is None:
            return self._left_out(recorded)
        try:
            result = self._pipeline.process(recorded.frame)
        except CameraError as error:  # Its right or depth image was only decoded now.
            self.recording.warn(f"frames left out: {error}")
            return self._left_out(recorded)
        for stage, seconds in result.seconds.items():
            self._seconds[stage].append(seconds)
        self.image_size = result.attended.image_size
        self._latest = FrameRecord(
            index=recorded.index,
            t=recorded.t,
            stamp=recorded.frame.stamp,
            target=result.attended.target,
            mask=result.mask,
            vector=result.vector,
            answer=result.recognition.answer,
            learning=result.recognition.lesson is not None,
        )
        return self._latest

    def _left_out(self, recorded: RecordedImage) -> FrameRecord:
        stands = recorded.t - self._latest.t <= ANSWER_HOLD_SECONDS
        before = self._latest if stands else FrameRecord(0, 0.0)
        return replace(before, index=recorded.index, t=recorded.t, left_out=True)

    def _watch(self, record: FrameRecord, frame: Frame | None) -> None:
        self._frames.update(all=1, with_object=bool(record.target), left_out=record.left_out)
        right = self.scorer.add(record)
        self.history.add(record, right)
        if frame:
            self.gallery.add(frame, record, span_at(self.spans, record.t), right)
        self._forgetting.add(record)
        if self.blank_labels:
            self.blank_labels.add(record)


def _event_topics(recording: Recording) -> list[str]:
    topics = sorted(topic for topic, kind in recording.types.items() if kind == EVENT_TYPE)
    if len(topics) > 1:
        robot = recording.topics.image.strip("/").partition("/")[0]
        own = [topic for topic in topics if robot in topic.split("/")] or topics
        recording.warn(f"several memories' labels were recorded; those on {own[0]} are repeated")
        return own[:1]
    return topics


def _spread(seconds: "array[float]") -> dict[str, float]:
    """Over the frames. The first is in the total alone, since it loads compiled code."""
    values = 1000 * np.sort(np.array(seconds[1:] or seconds, np.float64))
    return {
        "mean": round(float(values.mean()), 3),
        "median": round(float(values[len(values) // 2]), 3),
        "p95": round(float(values[int(0.95 * len(values))]), 3),
        "total": round(1000 * sum(seconds), 1),
    }
