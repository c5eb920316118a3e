"""What the perception stages send each other, to and from messages. Reading checks all of it."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from sensor_msgs.msg import Image

from visual_memory_ros import msg
from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.attention.target import AttendedFrame, Target
from visual_memory_ros.camera.decoding import decode_grey, decode_image, stamp_of
from visual_memory_ros.features.view import MIN_IMAGE_SIDE, ImageError
from visual_memory_ros.ros.conversions.images import box_of, fill_image, vector_field
from visual_memory_ros.tutor.events import Observation

MAX_CROP_SIDE = 1_024


class StageResult(Protocol):
    @property
    def target(self) -> msg.Target: ...


Result = TypeVar("Result", bound=StageResult)


@dataclass(frozen=True)
class Link(Generic[Result]):
    """A topic between two stages."""

    topic: str
    kind: Any
    write: Callable[[Result], Any]
    read: Callable[[Any], Result]
    target_in: Callable[[Any], msg.Target]


class Cropped(NamedTuple):
    target: msg.Target
    thing: Target | None


class Observed(NamedTuple):
    """After segregation, and after the features, which add the vector."""

    target: msg.Target
    observation: Observation


def cropped(attended: AttendedFrame) -> Cropped:
    where = msg.Target()
    header = where.header
    header.stamp.sec, header.stamp.nanosec = divmod(attended.stamp, 1_000_000_000)
    header.frame_id = attended.frame_id
    where.image_width, where.image_height = attended.image_size
    where.has_colour = attended.has_colour
    where.hidden_track_id = attended.hidden_track_id
    if (thing := attended.target) is not None:
        roi, position = where.roi, where.position
        where.track_id, where.in_doubt = thing.track_id, thing.in_doubt
        where.key_frame = thing.key_frame
        roi.x_offset, roi.y_offset, roi.width, roi.height = map(int, thing.roi)
        position.x, position.y, position.z = map(float, thing.position)
        where.bearing_right, where.bearing_down = map(float, thing.bearing)
    return Cropped(where, thing)


def observed(
    target: msg.Target,
    crop: Pixels | None = None,
    mask: Mask | None = None,
    confidence: float = 1.0,
    vector: Floats | None = None,
    fingerprint: str = "",
) -> Observed:
    return Observed(
        target,
        Observation(
            stamp_of(target),
            target.track_id,
            crop,
            mask,
            vector,
            fingerprint,
            target.has_colour,
            confidence,
            target.in_doubt,
            0 if target.track_id else target.hidden_track_id,
        ),
    )


def _crop_message(result: Cropped) -> msg.Crop:
    message = msg.Crop(target=result.target)
    if (thing := result.thing) is not None:
        fill_image(message.image, thing.crop)
        fill_image(message.hypothesis, thing.hypothesis)
        fill_image(message.person, thing.person)
        message.held, message.confidence = thing.held, thing.confidence
    return message


def _read_crop(message: msg.Crop) -> Cropped:
    where = message.target
    if not where.track_id:
        return Cropped(where, None)
    crop = _crop_of(message.image)
    thing = Target(
        track_id=where.track_id,
        roi=box_of(where.roi),
        position=(where.position.x, where.position.y, where.position.z),
        bearing=(where.bearing_right, where.bearing_down),
        crop=crop,
        hypothesis=_plane_of(message.hypothesis, crop),
        person=_plane_of(message.person, crop),
        held=message.held,
        confidence=message.confidence,
        in_doubt=where.in_doubt,
        key_frame=where.key_frame,
    )
    return Cropped(where, thing)


def _figure_message(result: Observed, message: msg.Figure | None = None) -> msg.Figure:
    message, seen = message or msg.Figure(), result.observation
    message.target = result.target
    if seen.crop is not None and seen.mask is not None:
        fill_image(message.image, seen.crop)
        fill_image(message.mask, seen.mask)
        message.confidence = seen.confidence
    return message


def _read_figure(
    message: msg.Figure, vector: Floats | None = None, fingerprint: str = ""
) -> Observed:
    if not message.target.track_id:
        return observed(message.target, fingerprint=fingerprint)
    crop = _crop_of(message.image)
    mask = _plane_of(message.mask, crop) != 0
    if not mask.any():
        raise ImageError("a figure's mask is empty; send no track id with nothing in view")
    return observed(message.target, crop, mask, message.confidence, vector, fingerprint)


def _features_message(result: Observed) -> msg.Features:
    message = msg.Features(fingerprint=result.observation.fingerprint)
    _figure_message(result, message.figure)
    if (vector := result.observation.vector) is not None:
        message.vector = vector_field(vector)
    return message


def _read_features(message: msg.Features) -> Observed:
    vector = np.frombuffer(message.vector, np.float32)
    return _read_figure(message.figure, vector, message.fingerprint)


CROP = Link("crop", msg.Crop, _crop_message, _read_crop, attrgetter("target"))
FIGURE = Link("figure", msg.Figure, _figure_message, _read_figure, attrgetter("target"))
FEATURES = Link(
    "features", msg.Features, _features_message, _read_features, attrgetter("figure.target")
)


def _crop_of(message: Image) -> Pixels:
    if not all(MIN_IMAGE_SIDE <= side <= MAX_CROP_SIDE for side in (message.width, message.height)):
        raise ImageError(
            f"a crop is {message.width}x{message.height}; "
            f"send sides of {MIN_IMAGE_SIDE} to {MAX_CROP_SIDE} pixels"
        )
    return decode_image(message)[0]


def _plane_of(message: Image, crop: Pixels) -> Pixels:
    if (message.height, message.width) != crop.shape[:2]:
        raise ImageError(f"a mask is {message.width}x{message.height}; send the size of its crop")
    return decode_grey(message)
