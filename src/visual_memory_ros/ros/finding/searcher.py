"""The search node's work. It is loaded at the first search, so that an idle node stays small."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import cv2
import numpy as np
from rclpy.client import Client
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from visual_memory_ros import msg
from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.camera.decoding import decode_depth, decode_image, stamp_of
from visual_memory_ros.features.extractor import Extractor
from visual_memory_ros.features.view import ImageError
from visual_memory_ros.memory.answer import KNOWN
from visual_memory_ros.memory.consolidation.wire import Payload
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.memory.sighting import Sighting
from visual_memory_ros.profiles import PROFILES
from visual_memory_ros.ros.conversions.found_messages import found_message
from visual_memory_ros.ros.conversions.frame_messages import frame_of
from visual_memory_ros.ros.conversions.images import byte_field, header_message, nanoseconds
from visual_memory_ros.ros.conversions.regions import MAX_REGIONS, region_in
from visual_memory_ros.ros.finding.transforms import Transforms
from visual_memory_ros.ros.frames.precedence import let_the_frame_finish
from visual_memory_ros.ros.services.calls import call
from visual_memory_ros.search.candidates import cues_of
from visual_memory_ros.search.finder import Finder
from visual_memory_ros.search.frames import FrameSearch
from visual_memory_ros.search.geometry import depth_map, located, moved
from visual_memory_ros.srv import Exchange, Find, Snapshot

TIMEOUT = 10.0
TF_DISCOVERY_SECONDS = 1.0
MAX_SKEW = 100_000_000
"""Nanoseconds between a detector's image and the frame that stands in for it."""
DETECTORS_QUALITY = 0.8
"""That of an outline which someone else's detector vouches for."""


class Search(NamedTuple):
    image: Pixels
    image_header: Header
    header: Header
    """With the frame of the poses."""
    things: list[msg.Found]

    def reply_fields(self, with_picture: bool) -> Mapping[str, Any]:
        height, width = self.image.shape[:2]
        fields = {"header": self.header, "image_width": width, "image_height": height}
        if with_picture:
            jpeg = byte_field(cv2.imencode(".jpg", self.image)[1].tobytes())
            fields["picture"] = CompressedImage(header=self.image_header, format="jpeg", data=jpeg)
        return {**fields, "found": self.things, "message": f"found {len(self.things)}"}


class _YieldingExtractor(Extractor):
    """Most of a search is spent here, in steps that are about as long as a frame."""

    def extract(self, bgr: Pixels, mask: Mask | None = None) -> Floats:
        let_the_frame_finish()
        return super().extract(bgr, mask)


class Searcher:
    """Its methods block, and are for one thread."""

    def __init__(
        self, profile: str, snapshots: Client, memory: Client, transforms: Transforms
    ) -> None:
        self.profile, self._extractor = profile, _YieldingExtractor(PROFILES[profile])
        self._snapshots, self._memory, self._transforms = snapshots, memory, transforms
        self._finder, self._frames = Finder(self._extractor, self._consult), FrameSearch()

    def search(self, request: Find.Request) -> Search:
        labels, target = [*filter(None, [request.label]), *request.categories], request.target_frame
        if target and self._transforms.listen():
            time.sleep(TF_DISCOVERY_SECONDS)  # A transform is needed from before the image.
        if request.image.width or request.image.height or request.image.data:
            image, source = decode_image(request.image)[0], request.image.header
            metres = decode_depth(request.depth) if request.depth.width else None
            depth, things = (
                depth_map(metres, request.intrinsics, image),
                self._finder.find(image, labels),
            )
            things = located(things, depth)
        else:
            frame = frame_of(call(self._snapshots, Snapshot.Request(), TIMEOUT))
            source = header_message(frame.stamp, frame.frame_id)
            image, things = self._frames.find(self._finder, frame, labels)
        header = Header(stamp=source.stamp, frame_id=target or source.frame_id)
        if target:
            transform = self._transforms.between(target, source)
            things = [moved(thing, *transform) for thing in things]
        messages = [found_message(thing, header, request.with_points) for thing in things]
        return Search(image, source, header, messages)

    def names_in(self, header: Header, boxes: Sequence[Sequence[float]]) -> dict[int, Sighting]:
        """By their index, the boxes of the camera's unrectified image that show taught things."""
        snapshot = call(self._snapshots, Snapshot.Request(stamp=header.stamp), TIMEOUT)
        if abs(skew := stamp_of(snapshot.image) - nanoseconds(header.stamp)) > MAX_SKEW:
            raise RefusalError(
                ErrorCode.UNAVAILABLE,
                f"detections are {abs(skew) / 1e9:.1f} s from the camera's frames; the detector"
                " must keep its image's stamp, and answer within a second",
            )
        image, regions = decode_image(snapshot.image)[0], {}
        for number, box in enumerate(boxes[:MAX_REGIONS]):
            with suppress(ImageError):  # A box that is too small, or outside, keeps what it has.
                regions[number] = region_in(image, box)
        if not regions:
            return {}
        views = [region.view for region in regions.values()]
        vectors = np.array([self._extractor.extract(view.image, view.mask) for view in views])
        shares = (region.mask.sum() / image[..., 0].size for region in regions.values())
        cues = np.array([cues_of(DETECTORS_QUALITY, share) for share in shares])
        sightings = zip(regions, self._consult(vectors, cues, ()), strict=True)
        return {number: sighting for number, sighting in sightings if sighting.score >= KNOWN}

    def _consult(self, vectors: Floats, cues: Floats, labels: Sequence[str]) -> list[Sighting]:
        fields = {"labels": list(labels), "fingerprint": self._extractor.fingerprint}
        payload = byte_field(Payload(fields, {"vectors": vectors, "cues": cues}).pack())
        reply = call(self._memory, Exchange.Request(payload=payload), TIMEOUT)
        return [Sighting(*row) for row in Payload.unpack(bytes(reply.payload)).fields["sightings"]]
