"""Pairs a camera's messages by their stamps. Nothing is decoded until a pair is wanted."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import TypeVar

from visual_memory_ros.arrays import Floats, Pixels, Size, size_of
from visual_memory_ros.camera.calibration import Warn, calibration_of, fitted, same_shape, same_view
from visual_memory_ros.camera.clock import SECOND, stamp_problem
from visual_memory_ros.camera.decoding import (
    BitDepth,
    Message,
    decode_depth,
    decode_grey,
    decode_image,
    size_if_whole,
    stamp_of,
)
from visual_memory_ros.camera.errors import CameraError
from visual_memory_ros.camera.frame import Calibration, Frame
from visual_memory_ros.camera.plausibility import Doubts, is_grey
from visual_memory_ros.camera.topics import (
    INFO_ROLES,
    CameraTopics,
    are_other_eyes,
    is_rectified,
    usual_info_topic,
)

Image = TypeVar("Image", Pixels, Floats)

MAX_SKEW = 0.02
"""Seconds by which the stamps of a pair may differ, by default."""
MIN_SIDE = 32
_QUEUE_LENGTH = 15
_CLOCK_SECONDS = 5
"""How far back the stamps are judged."""
_ALIGN = (
    "have the driver align it (RealSense: align_depth.enable:=true enable_sync:=true, "
    "then use aligned_depth_to_color/image_raw)"
)


@dataclass(frozen=True)
class Pair:
    """The messages of one frame, by role."""

    stamp: int
    index: int
    """How many images the assembler was given before this one."""
    messages: Mapping[str, Message]
    topics: CameraTopics
    rectified: bool | None
    bits: BitDepth
    doubts: Doubts
    """Like `bits`, the camera's own, which each decoded pair adds to."""

    def decode(self, warn: Warn = lambda _: None) -> Frame:
        """Raises `CameraError`, naming the topic, if the frame cannot be used."""
        message = self.messages["image"]
        with self._blaming("image"):
            image, has_colour = decode_image(message, self.bits)
            _check_usable(size_of(image))
        has_colour = has_colour and not is_grey(image)
        if not has_colour:
            warn(f"{self.topics.image} is grey, so shapes can be learnt but colours cannot")
        frame = partial(Frame, self.stamp, message.header.frame_id, image, has_colour=has_colour)
        doubts: list[str] = []
        if self.topics.kind == "webcam":
            decoded = frame(self._optional_calibration(size_of(image), warn))
        elif self.topics.kind == "rgbd":
            calibration = self._calibration("image", size_of(image), warn)
            depth, size = self._deferred("depth", decode_depth)
            with self._blaming("depth"):
                self._check_registered(size, calibration, doubts.append)
            decoded = frame(calibration, depth=depth)
        else:
            calibration = self._calibration("image", size_of(image), warn)
            right, size = self._deferred("right", partial(decode_grey, bits=self.bits))
            with self._blaming("right"):
                _check_usable(size)
            decoded = frame(calibration, right, self._calibration("right", size, warn))
        self.doubts.add(decoded, *doubts)
        return decoded

    def _deferred(
        self, role: str, decode: Callable[[Message], Image]
    ) -> tuple[Callable[[], Image], Size]:
        """A function that gives the partner's pixels, and their size."""

        @cache
        def pixels() -> Image:
            with self._blaming(role):
                return decode(self.messages[role])

        size = None if self.doubts.is_due else size_if_whole(self.messages[role])
        return pixels, size or size_of(pixels())

    @contextmanager
    def _blaming(self, role: str) -> Iterator[None]:
        try:
            yield
        except CameraError as error:
            raise CameraError(f"{getattr(self.topics, role) or role}: {error}") from error

    def _calibration(self, role: str, size: Size, warn: Warn) -> Calibration:
        rectified = self.rectified
        if rectified is None:
            rectified = is_rectified(getattr(self.topics, role))
        with self._blaming(INFO_ROLES[role]):
            calibration = calibration_of(self.messages[INFO_ROLES[role]], rectified, warn)
            return fitted(calibration, size, warn)

    def _optional_calibration(self, size: Size, warn: Warn) -> Calibration | None:
        try:
            return self._calibration("image", size, warn) if "info" in self.messages else None
        except CameraError as error:
            warn(f"{error}; going on without a calibration")
            return None

    def _check_registered(self, size: Size, colour: Calibration, doubt: Warn) -> None:
        """The depth camera's calibration decides where there is one; else names have to."""
        width, height = size
        frames = [self.messages[r].header.frame_id.lstrip("/") for r in ("depth", "image")]
        other_frame = all(frames) and frames[0] != frames[1]
        other_frame = other_frame and not re.search("aligned|registered", frames[0])
        is_claimed = re.search("aligned|registered", self.topics.depth)
        frame_names = f"its frame is {frames[0][:80]!r} and the image's is {frames[1][:80]!r}"
        try:
            info = self.messages.get("depth_info")
            own = None if info is None else calibration_of(info, rectified=True)
        except CameraError:
            own = None
        if not same_shape((width, height), (colour.width, colour.height)):
            sign = f"it is {width}x{height} and the image is {colour.width}x{colour.height}"
        elif own is not None and not same_view(own, colour):
            sign = "its CameraInfo shows another field of view"
        elif other_frame and (are_other_eyes(*frames) or (own is None and not is_claimed)):
            sign = frame_names
        else:
            if other_frame:
                doubt(f"depth may not be registered to the image: {frame_names}; if not, {_ALIGN}")
            return
        raise CameraError(f"depth is not registered to the image: {sign}; {_ALIGN}")


def _check_usable(size: Size) -> None:
    width, height = size
    if min(height, width) < MIN_SIDE:
        raise CameraError(
            f"an image of {width}x{height} is too small; it needs {MIN_SIDE} pixels a side"
        )


class FrameAssembler:
    """Pairs each image with the right or depth image nearest in time, and the latest calibrations.

    The limit is `max_skew` seconds, or half the time between frames if that is less. So the first
    partner within it is the nearest, and no pair waits for a better one. `rectified` says whether
    the images are rectified already; with None, the topics' names say it.
    """

    def __init__(
        self, topics: CameraTopics, max_skew: float = MAX_SKEW, rectified: bool | None = None
    ) -> None:
        self.topics = topics
        self.counts: Counter[str] = Counter()
        """Messages by role, and "pairs"."""
        self.doubts = Doubts()
        self._bits = BitDepth()
        self._arrivals: dict[str, deque[tuple[int, int]]] = {
            role: deque(maxlen=120 * _CLOCK_SECONDS) for role in INFO_ROLES
        }
        self._max_skew = round(max_skew * 1e9)
        self._rectified = rectified
        self._partner = {"stereo": "right", "rgbd": "depth"}.get(topics.kind)
        self._infos: dict[str, Message] = {}
        self._waiting: dict[str, deque[tuple[int, int, Message]]] = {
            role: deque(maxlen=_QUEUE_LENGTH) for role in INFO_ROLES
        }
        self._stamps: dict[str, deque[int]] = {role: deque(maxlen=6) for role in INFO_ROLES}
        self._since_match: Counter[str] = Counter()

    def add(self, role: str, message: Message, received: int = 0) -> Pair | None:
        """The pair that this message completes. `received` stands in for a stamp of zero."""
        self.counts[role] += 1
        if role not in INFO_ROLES:
            self._infos[role] = message
            return None
        stamp = stamp_of(message) or received
        self._arrivals[role].append((stamp, received))
        if self._stamps[role] and stamp < self._stamps[role][-1]:  # The clock jumped back.
            self._stamps[role].clear()
            self._waiting[role].clear()
        self._stamps[role].append(stamp)
        self._waiting[role].append((stamp, self.counts[role] - 1, message))
        self._since_match[role] += 1

        matched = self._match(role, stamp)
        if matched is None:
            return None
        self._since_match.clear()
        if any(info not in self._infos for info in self.topics.needed_infos):
            return None
        self.counts["pairs"] += 1
        messages = self._infos | {name: entry[2] for name, entry in matched.items()}
        stamp, index, _ = matched["image"]
        return Pair(stamp, index, messages, self.topics, self._rectified, self._bits, self.doubts)

    def stamp_problem(self) -> str | None:
        """What keeps going wrong with the latest images' stamps."""
        for role, all_times in self._arrivals.items():
            since = all_times[-1][1] - _CLOCK_SECONDS * SECOND if all_times else 0
            times = [one for one in all_times if one[1] >= since]
            if problem := stamp_problem(getattr(self.topics, role), times):
                return problem
        return None

    def missing(self) -> list[str]:
        """The roles that are needed and have brought no message yet."""
        roles = ("image", *filter(None, [self._partner]), *self.topics.needed_infos)
        return [role for role in roles if not self.counts[role]]

    def problems(self) -> list[str]:
        """Why no frames are coming out, in one line each; empty while they are."""
        found = [self._absence(role) for role in self.missing()]
        partner = self._partner
        if partner is None or not (self.counts["image"] and self.counts[partner]):
            return found
        names = self.topics.image, getattr(self.topics, partner)
        unmatched = self._since_match["image"], self._since_match[partner]
        stalled = max(unmatched) >= _QUEUE_LENGTH
        if stalled and min(unmatched) <= 1:
            silent = names[unmatched.index(min(unmatched))]
            found.append(f"{silent} has stopped; check its driver")
        elif stalled or (min(unmatched) > 0 and unmatched[0] == self.counts["image"]):
            gap = min(abs(a - b) for a in self._stamps["image"] for b in self._stamps[partner])
            found.append(
                f"the stamps of {names[0]} and {names[1]} never pair: they are {gap / 1e6:.0f} ms "
                f"apart and the limit is {self._limit() / 1e6:.0f} ms; synchronise them in the "
                "driver (RealSense: enable_sync:=true), or raise max_skew"
            )
        return found

    def _absence(self, role: str) -> str:
        if role in INFO_ROLES:
            return f"no image on {getattr(self.topics, role)}; check the topic's name"
        image = self.topics.image if role == "info" else self.topics.right
        topic = getattr(self.topics, role) or usual_info_topic(image)
        return f"no CameraInfo on {topic}; depth needs the calibration of {image}"

    def _match(self, role: str, stamp: int) -> dict[str, tuple[int, int, Message]] | None:
        """Takes the newest message of `role` and its partner, and drops all that is older."""
        matched = {role: self._waiting[role][-1]}
        if self._partner is not None:
            other = self._partner if role == "image" else "image"
            queue = self._waiting[other]
            gaps = [abs(entry[0] - stamp) for entry in queue]
            if not gaps or min(gaps) > self._limit():
                return None
            # Of equal stamps, as from a clock that stands still, the latest is the partner.
            for _ in range(len(gaps) - gaps[::-1].index(min(gaps))):
                matched[other] = queue.popleft()
        self._waiting[role].clear()
        return matched

    def _limit(self) -> int:
        limit = self._max_skew
        for stamps in self._stamps.values():
            intervals = sorted(later - earlier for earlier, later in pairwise(stamps))
            if intervals:
                limit = min(limit, intervals[len(intervals) // 2] // 2)
        return limit
