"""The memory's and the tutor's values, to and from messages."""

import math
from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from visual_memory_ros import msg
from visual_memory_ros.memory.answer import Answer
from visual_memory_ros.memory.labels.lessons import Labels, Receipt
from visual_memory_ros.memory.memory import Memory
from visual_memory_ros.memory.overview import LabelInfo, LessonInfo
from visual_memory_ros.ros.conversions.images import byte_field, header_message, time_message
from visual_memory_ros.ros.services.replies import Fields
from visual_memory_ros.tutor.events import (
    LabelEvent,
    Progress,
    Recognition,
    RecognitionEvent,
)


def labels_of(request: Any) -> Labels:
    return Labels(
        request.name, tuple(request.categories), request.not_name, tuple(request.not_categories)
    )


def _label_fields(labels: Labels) -> Fields:
    return {
        "name": labels.name,
        "categories": list(labels.categories),
        "not_name": labels.not_name,
        "not_categories": list(labels.not_categories),
    }


def receipt_fields(receipt: Receipt) -> Fields:
    categories = list(receipt.labels.categories)
    return {
        "message": receipt.message,
        "lesson_id": receipt.lesson_id,
        "name": receipt.labels.name,
        "categories": categories,
        "groups": [receipt.groups[category] for category in categories],
        "utterance_id": receipt.utterance_id,
        "taken_for": receipt.taken_for,
        "too_few_views": receipt.too_few_views,
    }


def progress_fields(progress: Progress) -> Fields:
    return {
        "lesson_id": progress.lesson_id,
        "views": progress.views,
        "new_views": progress.new_views,
        "enough": bool(progress.enough),
        "too_few_views": progress.too_few_views,
    }


def answer_fields(answer: Answer) -> Fields:
    return {
        **_verdict_fields(answer),
        "category_scores": [answer.category_scores[category] for category in answer.categories],
        "candidate_names": list(answer.name_scores),
        "candidate_scores": list(answer.name_scores.values()),
        "known_categories": list(answer.category_scores),
        "known_category_scores": list(answer.category_scores.values()),
    }


def _verdict_fields(answer: Answer) -> Fields:
    return {
        "name": answer.name or "",
        "best_name": answer.best_name or "",
        "score": float(answer.score),
        "categories": answer.categories,
    }


def recognition_message(target: msg.Target, recognition: Recognition) -> msg.Recognition:
    if not recognition.hypothesis_id:
        return msg.Recognition(header=target.header)
    message = msg.Recognition(
        header=target.header,
        track_id=target.track_id,
        hypothesis_id=recognition.hypothesis_id,
        roi=target.roi,
        position=target.position,
        **answer_fields(recognition.answer),
    )
    if recognition.lesson is not None:
        message.lesson = msg.LessonProgress(**progress_fields(recognition.lesson))
    return message


def recognition_event_message(event: RecognitionEvent, header: Header) -> msg.RecognitionEvent:
    return msg.RecognitionEvent(
        header=header,
        kind=event.kind,
        track_id=event.track_id,
        hypothesis_id=event.hypothesis_id,
        **_verdict_fields(event.answer),
    )


def label_event_message(event: LabelEvent, frame_id: str) -> msg.LabelEvent:
    return msg.LabelEvent(
        header=header_message(event.stamp, frame_id),
        action=event.action,
        track_id=event.track_id,
        lesson_id=event.lesson_id,
        utterance_id=event.utterance_id,
        view_id=event.view_id,
        **_label_fields(event.labels),
        view=byte_field(event.view),
        label=event.label,
        new_label=event.new_label,
        merge=event.merge,
    )


def label_info_message(info: LabelInfo) -> msg.LabelInfo:
    return msg.LabelInfo(
        text=info.text,
        aliases=list(info.aliases),
        is_name=info.is_name,
        group=info.group,
        lessons=info.lessons,
        views=info.views,
        nodes=int(info.nodes),
        features=int(info.features),
        channels=list(info.channels),
        advice=info.advice,
        channel_shares=list(info.channels.values()),
    )


def lesson_info_message(info: LessonInfo, pictures: list[CompressedImage]) -> msg.LessonInfo:
    return msg.LessonInfo(
        id=info.id,
        taught_at=time_message(round(info.taught_at * 1e9)),
        **_label_fields(info.labels),
        view_ids=list(info.views),
        pictures=pictures,
    )


def state_message(memory: Memory) -> msg.MemoryState:
    status = memory.status()
    return msg.MemoryState(
        profile=memory.profile.name,
        fingerprint=memory.fingerprint,
        revision=status.revision,
        names=len(memory.names),
        lessons=status.lessons,
        short_term_views=status.short_term_views,
        unlearnt_views=status.unlearnt_views,
        object_nodes=int(status.object_nodes),
        category_nodes=int(status.category_nodes),
        categories=list(status.features),
        category_features=list(status.features.values()),
        file_bytes=status.file_bytes,
        latest_utterance=status.latest_utterance,
        latest_words=status.latest_words,
    )


def markers_message(recognition: msg.Recognition) -> MarkerArray:
    """A ball at the object and its answer above; they expire if the frames stop."""
    place = recognition.position
    if not recognition.track_id or not math.isfinite(place.z):
        return MarkerArray(markers=[Marker(header=recognition.header, action=Marker.DELETEALL)])
    words = ", ".join(filter(None, [recognition.name, " ".join(recognition.categories)]))
    shade = 0.35 if words else 0.9

    def marker(name: str, kind: int, size: float, rise: float, opacity: float) -> Marker:
        made = Marker(
            header=recognition.header,
            ns=name,
            type=kind,
            scale=Vector3(x=size, y=size, z=size),
            color=ColorRGBA(r=shade, g=0.9, b=shade, a=opacity),
            lifetime=Duration(sec=1),
        )
        position = made.pose.position
        position.x, position.y, position.z = place.x, place.y - rise, place.z
        return made

    caption = marker("answer", Marker.TEXT_VIEW_FACING, 0.04, 0.1, 1.0)
    caption.text = words or "unknown"
    return MarkerArray(markers=[marker("object", Marker.SPHERE, 0.1, 0.0, 0.5), caption])
