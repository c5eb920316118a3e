"""The attention node's `snapshot` and `attend`, since it alone has whole frames."""

import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from visual_memory_ros.arrays import size_of
from visual_memory_ros.attention.chosen import ChosenThing
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.camera.frame import Frame
from visual_memory_ros.memory.errors import ErrorCode, RefusalError, no_camera
from visual_memory_ros.ros.conversions.frame_messages import snapshot_fields
from visual_memory_ros.ros.conversions.images import box_of, nanoseconds
from visual_memory_ros.ros.runtime import StageNode
from visual_memory_ros.ros.services.replies import Fields, serve
from visual_memory_ros.search.regions import box_at, clipped, mask_in
from visual_memory_ros.srv import Attend, Snapshot

PATIENCE = 4.0
"""Seconds to wait for a frame: less than a client waits, so that it hears the cause."""
RECENT, SERVED = 30, 8
"""How many frames are kept: the latest, while someone asks for past ones; and those handed out."""
ASKED_WITHIN = 10.0


class FrameServices:
    def __init__(self, node: StageNode, stage: Attention) -> None:
        self._stage = stage
        self._arrived = threading.Condition()
        self._recent: deque[Frame] = deque(maxlen=RECENT)
        self._served: deque[Frame] = deque(maxlen=SERVED)
        self._count = 0
        self._past_wanted_until = 0.0
        threads = ThreadPoolExecutor(3)
        serve(node, Snapshot, "snapshot", self._snapshot, threads.submit)
        serve(node, Attend, "attend", self._attend, threads.submit)

    def add(self, frame: Frame) -> None:
        """Called on the frame thread, after the stage has had the frame."""
        with self._arrived:
            if time.monotonic() > self._past_wanted_until:
                self._recent.clear()
            self._recent.append(frame)
            self._count += 1
            self._arrived.notify_all()

    def _snapshot(self, request: Snapshot.Request) -> Fields:
        if stamp := nanoseconds(request.stamp):
            self._past_wanted_until = time.monotonic() + ASKED_WITHIN
            with self._arrived:
                if not self._recent or self._recent[-1].stamp < stamp:
                    self._next_frame()
            return snapshot_fields(self._frame_at(stamp))
        frame = self._next_frame()
        with self._arrived:
            self._served.append(frame)
        return snapshot_fields(frame)

    def _attend(self, request: Attend.Request) -> Fields:
        frame = self._next_frame()
        if stamp := nanoseconds(request.stamp):
            frame = self._frame_at(stamp)
        image = Rectifier(frame.calibration, size_of(frame.image)).whole(frame.image)
        given = box_of(request.roi)
        box = box_at(image, *given[:2]) if given[2:] == (1, 1) else given
        if box is None:
            raise RefusalError(ErrorCode.NOTHING_IN_VIEW, "no thing is at that point; give its box")
        box = clipped(box, size_of(image))
        chosen = ChosenThing(image, box, mask_in(image, box))
        self._stage.chosen = chosen
        while self._stage.chosen is chosen and not chosen.track_id:
            self._next_frame()
        if not chosen.track_id:
            raise RefusalError(
                ErrorCode.NOTHING_IN_VIEW, "the thing in that region has gone; point it out again"
            )
        return {"track_id": chosen.track_id}

    def _next_frame(self) -> Frame:
        with self._arrived:
            count = self._count
            if not self._arrived.wait_for(lambda: self._count > count, PATIENCE):
                raise no_camera()
            return self._recent[-1]

    def _frame_at(self, stamp: int) -> Frame:
        with self._arrived:
            return min((*self._served, *self._recent), key=lambda frame: abs(frame.stamp - stamp))
