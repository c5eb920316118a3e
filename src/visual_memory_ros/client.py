"""Teach and ask a running robot from Python.

with Client() as robot:
    robot.label("my mug", ["red", "cup"])
    print(robot.look().name)
"""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Self

import numpy as np
from sensor_msgs.msg import Image, RegionOfInterest
from std_srvs.srv import SetBool

from visual_memory_ros import msg, srv
from visual_memory_ros.action import Teach
from visual_memory_ros.arrays import Box, Floats, Mask, Pixels
from visual_memory_ros.bringup.table import NAMESPACE
from visual_memory_ros.memory.answer import Outcome
from visual_memory_ros.memory.errors import ErrorCode, RefusalError, no_camera
from visual_memory_ros.ros.connection import Connection
from visual_memory_ros.ros.conversions.arguments import (
    as_image,
    checked_text,
    checked_words,
    clipped_roi,
    image_fields,
    label_fields,
)
from visual_memory_ros.ros.conversions.found_messages import found_of
from visual_memory_ros.ros.conversions.images import time_message
from visual_memory_ros.ros.conversions.stamps import Stamp, stamp_message
from visual_memory_ros.ros.qos import EVENTS, NEWEST
from visual_memory_ros.ros.services.calls import succeeded, unanswered, unreachable, wait_until_done
from visual_memory_ros.search.found import Found

__all__ = ["Client", "ErrorCode", "Found", "RefusalError"]

SEARCH_SECONDS = 30.0
"""The least time-out of a call that may have to load the search's networks."""
_BLANK = np.zeros((16, 16, 3), np.uint8)


class Client:
    """Every method blocks, and may be called from any thread or callback.

    A refusal raises `RefusalError`, whose `code` is an `ErrorCode`; with no reply in `timeout`
    seconds it is UNAVAILABLE. To repeat a call after that, give both the same `request_id`.
    """

    def __init__(
        self, namespace: str = NAMESPACE, timeout: float = 5.0, domain_id: int | None = None
    ) -> None:
        self.timeout = timeout
        self.connection = Connection(namespace, domain_id)
        # Made now, so that the first label does not wait for discovery.
        self.connection.client(srv.Label, "label")
        self._teaching = self.connection.action_client(Teach, "teach")
        self._seen = threading.Condition()
        self._watching = False
        self._latest = msg.Recognition()

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait_until_ready(self, timeout: float = 300.0, camera: bool = True) -> None:
        """Returns once the memory answers, and the camera's frames reach it if one is needed.

        The first start on a machine compiles the stages, which takes a minute or more.
        """
        deadline, probe = time.monotonic() + timeout, {"image": as_image(_BLANK)}
        while True:
            try:
                left = deadline - time.monotonic()
                self.connection.call(srv.Recognize, "recognize", min(left, self.timeout), **probe)
                break
            except RefusalError as refusal:
                if refusal.code != ErrorCode.UNAVAILABLE or time.monotonic() > deadline:
                    raise
            time.sleep(0.2)
        if camera and not self._await_frame(deadline - time.monotonic()):
            raise no_camera()

    def look(self) -> msg.Recognition:
        """The answer for the next frame."""
        if not self._await_frame(self.timeout):
            raise RefusalError(
                ErrorCode.UNAVAILABLE,
                f"no recognition within {self.timeout:g} s; `visual-memory doctor` says why",
            )
        return self._latest

    def _await_frame(self, timeout: float) -> bool:
        with self._seen:
            if not self._watching:
                self._watching = True
                self.on_recognition(self._note)
            earlier = self._latest
            return self._seen.wait_for(lambda: self._latest is not earlier, timeout)

    def on_recognition(self, callback: Callable[[msg.Recognition], object]) -> None:
        """Calls back for each frame; a slow callback gets the newest."""
        self.connection.listen(msg.Recognition, "recognition", callback, NEWEST)

    def on_event(self, callback: Callable[[msg.RecognitionEvent], object]) -> None:
        """Calls back, in order, when a steady answer appears, changes or leaves."""
        self.connection.listen(msg.RecognitionEvent, "recognition_events", callback, EVENTS)

    def label(
        self,
        name: str = "",
        categories: Iterable[str] = (),
        *,
        not_name: str = "",
        not_categories: Iterable[str] = (),
        track_id: int = 0,
        stamp: Stamp = 0,
        roi: Box | None = None,
        request_id: str = "",
    ) -> srv.Label.Response:
        """Labels the object in view, or that of `track_id`, or the one at `stamp`.

        With `roi`, it labels and tracks the thing in that box of the rectified image.
        """
        return self.connection.call(
            srv.Label,
            "label",
            self.timeout if roi is None else max(self.timeout, SEARCH_SECONDS),
            roi=RegionOfInterest() if roi is None else clipped_roi(roi),
            **label_fields(name, categories, not_name, not_categories),
            track_id=track_id,
            stamp=stamp_message(stamp),
            sent=time_message(time.time_ns()),
            request_id=request_id,
        )

    def teach(
        self,
        name: str = "",
        categories: Iterable[str] = (),
        *,
        not_name: str = "",
        not_categories: Iterable[str] = (),
        roi: Box | None = None,
        on_progress: Callable[[Teach.Feedback], object] = lambda _: None,
        seconds: float = 30.0,
    ) -> Teach.Result:
        """Labels the object in view, and returns once there are enough views or it has left.

        After `seconds` the lesson is stopped, and keeps what it taught.
        """
        sent = time_message(time.time_ns())
        if not self._teaching.wait_for_server(self.timeout):
            raise unreachable(self.connection.node.resolve_topic_name("teach"))
        reports: SimpleQueue[Any] = SimpleQueue()
        labels = label_fields(name, categories, not_name, not_categories)
        goal = Teach.Goal(**labels, stop_when_enough=True, sent=sent)
        if roi is not None:
            goal.roi = clipped_roi(roi)
        send = self.connection.send
        handle = self._awaited(send(lambda: self._teaching.send_goal_async(goal, reports.put)))
        ending, deadline = send(handle.get_result_async), time.monotonic() + seconds
        ending.add_done_callback(lambda _: reports.put(None))
        try:
            while report := reports.get(timeout=max(0.0, deadline - time.monotonic())):
                on_progress(report.feedback)
        except Empty:
            pass
        finally:
            if not ending.done():
                send(handle.cancel_goal_async)
        return succeeded(self._awaited(ending).result)

    def confirm(self, hypothesis_id: int, request_id: str = "") -> srv.Confirm.Response:
        return self._call(
            srv.Confirm, "confirm", hypothesis_id=hypothesis_id, request_id=request_id
        )

    def stop(self) -> int:
        """Ends the lesson that is going on, and gives its id."""
        return int(self._call(srv.Stop, "stop").lesson_id)

    def undo(self, lesson_id: int = 0, request_id: str = "", *, utterance_id: int = 0) -> Outcome:
        """Takes back the last thing said, or the one given, or a whole lesson; gives the lesson."""
        ids = {"lesson_id": int(lesson_id), "utterance_id": utterance_id}
        reply = self._call(srv.Undo, "undo", **ids, request_id=request_id)
        return Outcome(reply.lesson_id, reply.message)

    def delete_lesson(self, lesson_id: int, request_id: str = "") -> Outcome:
        reply = self._call(srv.Delete, "delete", lesson_id=int(lesson_id), request_id=request_id)
        return Outcome(reply.lesson_id, reply.message)

    def delete_view(self, view_id: int, request_id: str = "") -> Outcome:
        reply = self._call(srv.Delete, "delete", view_id=view_id, request_id=request_id)
        return Outcome(reply.lesson_id, reply.message)

    def alias(self, label: str, alias: str, request_id: str = "") -> None:
        """Gives a name or category a second text."""
        if not label:  # The service would take that for a removal.
            raise RefusalError(ErrorCode.BAD_LABEL, "a label is empty; give it some text")
        self._call(
            srv.Alias,
            "alias",
            label=checked_text(label),
            alias=checked_text(alias),
            request_id=request_id,
        )

    def remove_alias(self, alias: str, request_id: str = "") -> None:
        self._call(srv.Alias, "alias", alias=checked_text(alias), request_id=request_id)

    def list_lessons(
        self, label: str = "", offset: int = 0, limit: int = 100, pictures: int = 4
    ) -> srv.ListLessons.Response:
        """The newest first, each with so many JPEGs."""
        fields = {"offset": offset, "limit": limit, "pictures": pictures}
        return self._call(srv.ListLessons, "list_lessons", label=checked_text(label), **fields)

    def forget(self, label: str, request_id: str = "") -> None:
        self._call(srv.Forget, "forget", label=checked_text(label), request_id=request_id)

    def rename(self, label: str, new_label: str, merge: bool = False, request_id: str = "") -> None:
        labels = {"label": checked_text(label), "new_label": checked_text(new_label)}
        self._call(srv.Rename, "rename", **labels, merge=merge, request_id=request_id)

    def list_labels(self) -> srv.ListLabels.Response:
        return self._call(srv.ListLabels, "list_labels")

    def recognize(
        self,
        image: Pixels | Image,
        mask: Mask | None = None,
        roi: Box | None = None,
        rois: Iterable[Box] = (),
    ) -> srv.Recognize.Response:
        """Names a BGR array or an `Image`; or boxes in it, each in the reply's `regions`."""
        return self._call(srv.Recognize, "recognize", **image_fields(image, mask, roi, rois))

    def find(
        self,
        label: str | Iterable[str] | None = None,
        image: Pixels | Image | None = None,
        depth: Floats | Image | None = None,
        intrinsics: Sequence[float] | None = None,
        *,
        target_frame: str = "",
        with_points: bool = False,
    ) -> list[Found]:
        """The taught things in the camera's next frame or in an image, the surest first.

        `label` is a name, or categories that must all hold. An empty list is "not here".
        """
        if isinstance(label, np.ndarray | Image):
            raise RefusalError(
                ErrorCode.BAD_LABEL, "the label comes first; give the image as image="
            )
        fields: dict[str, Any] = {"categories": checked_words(label or ())}
        if image is not None:
            fields["image"] = as_image(image)
        if depth is not None:
            if image is None or intrinsics is None or len(intrinsics) != 4:
                raise RefusalError(
                    ErrorCode.BAD_IMAGE, "depth needs its image, and fx, fy, cx and cy"
                )
            fields |= {"depth": as_image(depth), "intrinsics": np.array(intrinsics, np.float64)}
        fields |= {"target_frame": checked_text(target_frame), "with_points": with_points}
        reply = self.connection.call(srv.Find, "find", max(self.timeout, SEARCH_SECONDS), **fields)
        return [found_of(one, reply.image_width, reply.image_height) for one in reply.found]

    def teach_image(
        self,
        image: Pixels | Image,
        name: str = "",
        categories: Iterable[str] = (),
        *,
        not_name: str = "",
        not_categories: Iterable[str] = (),
        mask: Mask | None = None,
        roi: Box | None = None,
        rois: Iterable[Box] = (),
        request_id: str = "",
    ) -> srv.TeachImage.Response:
        fields = image_fields(image, mask, roi, rois) | label_fields(
            name, categories, not_name, not_categories
        )
        return self._call(srv.TeachImage, "teach_image", **fields, request_id=request_id)

    def import_memory(self, path: Path | str, timeout: float = 3600.0) -> str:
        """Teaches the lessons of a memory file on the node's host, and says how that went."""
        self.list_labels()  # So that a missing node is noticed within the usual time.
        file = str(Path(path).expanduser().absolute())
        return str(
            self.connection.call(srv.ImportMemory, "import_memory", timeout, path=file).message
        )

    def pause_perception(self, paused: bool = True) -> None:
        self._call(SetBool, "pause_perception", data=paused)

    def _call(self, kind: Any, service: str, /, **fields: Any) -> Any:
        return self.connection.call(kind, service, self.timeout, **fields)

    def _awaited(self, future: Any) -> Any:
        if not wait_until_done(future, self.timeout):
            raise unanswered("teach", self.timeout)
        return future.result()

    def _note(self, recognition: msg.Recognition) -> None:
        with self._seen:
            self._latest = recognition
            self._seen.notify_all()
