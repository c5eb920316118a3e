"""The short-term memory node's services."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CompressedImage

from visual_memory_ros import msg, srv
from visual_memory_ros.memory.consolidation.wire import Payload
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.memory.memory import Memory
from visual_memory_ros.memory.storage.packing import view_jpeg
from visual_memory_ros.ros.conversions import memory_messages as messages
from visual_memory_ros.ros.conversions.images import (
    byte_field,
    image_message,
    nanoseconds,
    roi_message,
)
from visual_memory_ros.ros.conversions.regions import regions_of, views_of
from visual_memory_ros.ros.runtime import StageNode
from visual_memory_ros.ros.services.calls import call
from visual_memory_ros.ros.services.exclusivity import Claim
from visual_memory_ros.ros.services.remote_extractor import RemoteExtractor
from visual_memory_ros.ros.services.replies import Fields, outcome, serve, serve_later
from visual_memory_ros.ros.services.stall_watch import Moment, StallWatch
from visual_memory_ros.tutor.events import LabelEvent
from visual_memory_ros.tutor.tutor import Tutor

MAX_LISTED = 1_000
"""Pictures, lessons or confusions in one reply."""
ATTEND_SECONDS = 20.0
CATCH_UP_SECONDS = 0.7
"""After a stall, until the frames show what is in view now."""
_HARMLESS = {
    kind.Request
    for kind in (
        *(srv.ListLessons, srv.ListLabels, srv.KeyViews, srv.Confusions),
        *(srv.Recognize, srv.Stop, srv.Exchange),
    )
}
"""Requests that change no lesson. Consolidation changes only a read-only memory's copy in RAM."""


class MemoryServices:
    """`announce` is called after each request that may have changed the memory."""

    def __init__(
        self,
        node: StageNode,
        memory: Memory,
        tutor: Tutor,
        extractor: RemoteExtractor,
        stalls: StallWatch,
        announce: Callable[..., None],
        claim: Claim,
        read_only: bool,
    ) -> None:
        self._stalls, self._claim, self._read_only = stalls, claim, read_only
        self._memory, self._tutor, self._extractor = memory, tutor, extractor
        self._announce = announce
        self._attention = node.create_client(srv.Attend, "attend")
        # Apart, so that a tutor's word never queues behind images or consolidation.
        self._dialogue, queries, images, exchange = (ThreadPoolExecutor(n) for n in (4, 2, 2, 1))
        services: list[tuple[Any, str, Callable[[Any], Fields], ThreadPoolExecutor]] = [
            (srv.Confirm, "confirm", self._confirm, self._dialogue),
            (srv.Stop, "stop", self._stop, self._dialogue),
            (srv.Undo, "undo", self._undo, self._dialogue),
            (srv.Forget, "forget", self._forget, self._dialogue),
            (srv.Rename, "rename", self._rename, self._dialogue),
            (srv.Alias, "alias", self._alias, self._dialogue),
            (srv.Delete, "delete", self._delete, self._dialogue),
            (srv.ListLessons, "list_lessons", self._list_lessons, queries),
            (srv.ListLabels, "list_labels", self._list_labels, queries),
            (srv.KeyViews, "key_views", self._key_views, queries),
            (srv.Confusions, "confusions", self._confusions, queries),
            (srv.Recognize, "recognize", self._recognize, images),
            (srv.TeachImage, "teach_image", self._teach_image, images),
            (srv.ImportMemory, "import_memory", self._import, images),
            (srv.Exchange, "consult", self._consult, queries),
            (srv.Exchange, "offer", partial(_exchange, memory.offer), exchange),
            (srv.Exchange, "accept", partial(_exchange, memory.accept), exchange),
        ]
        for kind, name, handle, threads in services:
            serve(node, kind, name, partial(self._guarded, handle), threads.submit)
        serve_later(node, srv.Label, "label", self.label)

    def label(self, request: Any) -> Future[Fields]:
        """Call it as the request or goal arrives, which settles what object it can mean."""
        moment = self._stalls.moment_of(nanoseconds(request.sent))
        handle = partial(self._label, moment)
        return self._dialogue.submit(outcome, partial(self._guarded, handle, request))

    def stop(self, lesson_id: int) -> Fields:
        return outcome(partial(self._guarded, self._stop, srv.Stop.Request(lesson_id=lesson_id)))

    def _guarded(self, handle: Callable[[Any], Fields], request: Any) -> Fields:
        self._claim.refuse_beside_rival()
        if self._read_only and type(request) not in _HARMLESS:
            raise RefusalError(
                ErrorCode.READ_ONLY, "this robot's memory is read-only; start it without read_only"
            )
        if self._extractor.rebuilding:
            raise RefusalError(
                ErrorCode.UNAVAILABLE, "the memory is being rebuilt for a new extractor; try later"
            )
        try:
            return handle(request)
        finally:
            self._announce()

    def _label(self, moment: Moment, request: Any) -> Fields:
        labels, stamp = messages.labels_of(request), nanoseconds(request.stamp)
        if request.roi.width or request.roi.height:
            attending = srv.Attend.Request(roi=request.roi, stamp=request.stamp)
            receipt = self._tutor.label_chosen(
                labels,
                lambda: call(self._attention, attending, ATTEND_SECONDS).track_id,
                request.request_id,
            )
            return messages.receipt_fields(receipt)
        meant = None
        if moment.is_past and not (request.track_id or stamp):
            time.sleep(CATCH_UP_SECONDS)
            meant = moment.track_id
        receipt = self._tutor.label(labels, request.track_id, stamp, request.request_id, meant)
        return messages.receipt_fields(receipt)

    def _confirm(self, request: srv.Confirm.Request) -> Fields:
        receipt = self._tutor.confirm(request.hypothesis_id, request.request_id)
        return messages.receipt_fields(receipt)

    def _stop(self, request: srv.Stop.Request) -> Fields:
        lesson_id = self._tutor.stop(request.lesson_id)
        return {"lesson_id": lesson_id, "message": f"stopped lesson {lesson_id}"}

    def _undo(self, request: srv.Undo.Request) -> Fields:
        undone = self._tutor.undo(request.lesson_id, request.request_id, request.utterance_id)
        return {"lesson_id": int(undone), "message": undone.message}

    def _delete(self, request: srv.Delete.Request) -> Fields:
        deleted = self._tutor.delete(request.lesson_id, request.view_id, request.request_id)
        return {"lesson_id": int(deleted), "message": deleted.message}

    def _alias(self, request: srv.Alias.Request) -> Fields:
        self._tutor.alias(request.label, request.alias, request.request_id)
        meaning = f"now means {request.label!r}" if request.label else "is no alias any more"
        return {"message": f"{request.alias!r} {meaning}"}

    def _forget(self, request: srv.Forget.Request) -> Fields:
        self._tutor.forget(request.label, request.request_id)
        return {"message": f"forgot {request.label!r}"}

    def _rename(self, request: srv.Rename.Request) -> Fields:
        self._tutor.rename(request.label, request.new_label, request.merge, request.request_id)
        return {"message": f"{request.label!r} is now {request.new_label!r}"}

    def _list_labels(self, _: srv.ListLabels.Request) -> Fields:
        labels = self._memory.catalogue()
        return {
            "names": [label.text for label in labels if label.is_name],
            "categories": [label.text for label in labels if not label.is_name],
            "labels": list(map(messages.label_info_message, labels)),
        }

    def _list_lessons(self, request: srv.ListLessons.Request) -> Fields:
        lessons = self._memory.lessons(request.label or None)[::-1]
        page = lessons[request.offset :][: min(request.limit, MAX_LISTED)]
        each = min(request.pictures, MAX_LISTED // max(len(page), 1))
        packed = self._memory.pictures(view for lesson in page for view in lesson.views[:each])

        def pictures(views: tuple[int, ...]) -> list[CompressedImage]:
            return [_jpeg(view_jpeg(packed[view]) if view in packed else b"") for view in views]

        infos = [messages.lesson_info_message(one, pictures(one.views[:each])) for one in page]
        return {"total": len(lessons), "lessons": infos}

    def _key_views(self, request: srv.KeyViews.Request) -> Fields:
        jpegs = self._memory.key_views(request.label, min(request.limit, MAX_LISTED))
        return {"views": list(map(_jpeg, jpegs))}

    def _confusions(self, request: srv.Confusions.Request) -> Fields:
        pairs = self._memory.confusions(min(request.limit, MAX_LISTED))
        return {
            "first_names": [first for first, _, _ in pairs],
            "second_names": [second for _, second, _ in pairs],
            "closeness": [closeness for _, _, closeness in pairs],
        }

    def _recognize(self, request: srv.Recognize.Request) -> Fields:
        regions = regions_of(request)
        samples = map(self._extractor.sample, views_of(request, regions))
        answers = [messages.answer_fields(self._memory.recognize(one.vector)) for one in samples]
        shown = msg.RegionAnswer.get_fields_and_field_types()
        each = [
            msg.RegionAnswer(
                roi=roi_message(region.box),
                mask=image_message(region.mask),
                **{name: value for name, value in answer.items() if name in shown},
            )
            for region, answer in zip(regions, answers, strict=False)
        ]
        return {**answers[0], "regions": each}

    def _consult(self, request: srv.Exchange.Request) -> Fields:
        asked = Payload.unpack(request.payload.tobytes())
        if asked.fields["fingerprint"] != self._memory.fingerprint:
            self._extractor.adopt()
        if asked.fields["fingerprint"] != self._memory.fingerprint:
            raise RefusalError(
                ErrorCode.UNAVAILABLE, "search has other features; give every host the same release"
            )
        arrays, labels = asked.arrays, asked.fields["labels"]
        sightings = self._memory.sightings(arrays["vectors"], arrays["cues"], labels)
        return {"payload": byte_field(Payload({"sightings": sightings}).pack())}

    def _teach_image(self, request: srv.TeachImage.Request) -> Fields:
        samples = list(map(self._extractor.sample, views_of(request, regions_of(request))))
        receipt = self._tutor.teach_image(samples, messages.labels_of(request), request.request_id)
        fields = dict(messages.receipt_fields(receipt))
        del fields["too_few_views"]  # One image is all that such a lesson is meant to have.
        return fields

    def _import(self, request: srv.ImportMemory.Request) -> Fields:
        if not Path(request.path).is_absolute():
            raise RefusalError(ErrorCode.STORAGE, "give the absolute path of the file to import")
        self._extractor.adopt()
        lessons = self._memory.learn_from(request.path, self._extractor.extract)
        if lessons:
            self._announce(LabelEvent("import", 0))
        return {"message": lessons.message}


def _jpeg(data: bytes) -> CompressedImage:
    return CompressedImage(format="jpeg", data=byte_field(data))


def _exchange(respond: Callable[[bytes], bytes], request: srv.Exchange.Request) -> Fields:
    return {"payload": byte_field(respond(request.payload.tobytes()))}
