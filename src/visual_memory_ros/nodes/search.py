"""The search node: finds taught things in whole frames, at low priority and only on demand."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from rclpy.publisher import Publisher
from visualization_msgs.msg import MarkerArray

from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.msg import MemoryState
from visual_memory_ros.profiles import PROFILES
from visual_memory_ros.ros.conversions.found_messages import found_markers
from visual_memory_ros.ros.conversions.images import nanoseconds
from visual_memory_ros.ros.declaration import follow
from visual_memory_ros.ros.finding.transforms import HAS_TF2, Transforms
from visual_memory_ros.ros.frames.worker import FrameWorker
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.qos import FRAMES, LATCHED, NEWEST
from visual_memory_ros.ros.runtime import Life, StageNode, lower_priority
from visual_memory_ros.ros.services.replies import Fields, serve
from visual_memory_ros.search.parameters import SearchParameters
from visual_memory_ros.srv import Exchange, Find, Snapshot

if HAS_VISION_MSGS := find_spec("vision_msgs") is not None:
    from visual_memory_ros.ros.finding import detections
if TYPE_CHECKING:
    from visual_memory_ros.ros.finding.searcher import Search, Searcher

LISTENERS_SECONDS = 1.0
"""How often an idle node looks for listeners."""
PATIENCE = 4.0
"""Seconds for which a search waits to hear the memory's profile."""


class SearchNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self._settings = settings = self.declare(SearchParameters)
        self._transforms = Transforms(self)
        self._snapshots = self.create_client(Snapshot, "snapshot")
        self._memory = self.create_client(Exchange, "consult")
        self._profile, self._has_profile = "", threading.Event()
        self._searcher: Searcher | None = None
        self._thread = ThreadPoolExecutor(1, initializer=lower_priority, initargs=(life.name,))
        self._outputs: dict[str, Publisher] = {
            "markers": self.create_publisher(MarkerArray, "found_markers", FRAMES)
        }
        if HAS_VISION_MSGS:
            self._offer_detections(settings.detector_topic)
        elif settings.detector_topic:
            self.health.report("detector", "detector_topic needs vision_msgs; install it")
        off = {"vision_msgs": ("detections", HAS_VISION_MSGS), "tf2_ros": ("TF frames", HAS_TF2)}
        if absent := {package: what for package, (what, is_there) in off.items() if not is_there}:
            self.get_logger().info(
                f"{' and '.join(absent.values())} are off without {' and '.join(absent)};"
                " the service find still gives everything"
            )
        if HAS_TF2:  # Else each search for listeners says what `target_frame` lacks.
            self._retune(settings)
        follow(self, SearchParameters, self._retune)
        self.create_subscription(MemoryState, "memory_state", self._note_profile, LATCHED)
        serve(self, Find, "find", self._find, self._thread.submit)
        self.start_thread(self._search_for_listeners)

    def _offer_detections(self, detector_topic: str) -> None:
        flat, solid = detections.FLAT, detections.SOLID
        self._outputs["flat"] = self.create_publisher(flat, "detections", FRAMES)
        self._outputs["solid"] = self.create_publisher(solid, "detections_3d", FRAMES)
        if detector_topic:
            self._named = self.create_publisher(flat, "named_detections", FRAMES)
            self.create_subscription(
                flat, detector_topic, FrameWorker(self, self._name).offer, NEWEST
            )

    def _retune(self, settings: SearchParameters) -> None:
        if settings.target_frame:
            self._transforms.listen()
        self._settings = settings

    def _note_profile(self, state: MemoryState) -> None:
        if state.profile in PROFILES:
            self._profile = state.profile
            self._has_profile.set()

    def _ready_searcher(self) -> "Searcher":
        from visual_memory_ros.ros.finding.searcher import Searcher

        if not self._has_profile.wait(PATIENCE):
            raise RefusalError(ErrorCode.UNAVAILABLE, "no memory is heard; start short_term_memory")
        if self._searcher is None or self._searcher.profile != self._profile:
            self._searcher = Searcher(
                self._profile, self._snapshots, self._memory, self._transforms
            )
        return self._searcher

    def _find(self, request: Find.Request) -> Fields:
        return self._ready_searcher().search(request).reply_fields(request.with_picture)

    def _search_for_listeners(self) -> None:
        searched_at = pause = 0.0
        while not self.stopping.wait(pause):
            settings, problem = self._settings, None
            if time.monotonic() - searched_at < 1 / settings.search_rate:
                continue
            listeners = sum(output.get_subscription_count() for output in self._outputs.values())
            pause = LISTENERS_SECONDS
            if listeners or settings.search_always:
                pause = min(0.2, 0.2 / settings.search_rate)
                searched_at = time.monotonic()
                try:
                    self._publish(self._thread.submit(self._search_all).result())
                except VisualMemoryError as error:
                    problem = str(error)
            self.health.report("search", problem)

    def _search_all(self) -> "Search":
        return self._ready_searcher().search(Find.Request(target_frame=self._settings.target_frame))

    def _publish(self, search: "Search") -> None:
        things, header = search.things, search.header
        self._outputs["markers"].publish(
            found_markers(things, header, 2 + 2 / self._settings.search_rate)
        )
        if HAS_VISION_MSGS:
            self._outputs["flat"].publish(
                detections.detections_message(things, search.image_header)
            )
            self._outputs["solid"].publish(detections.detections_3d_message(things, header))
        self._transforms.broadcast(things, header)
        self.health.count_frame(nanoseconds(header.stamp))

    def _name(self, message: Any) -> None:
        """A taught name goes before the detector's own results."""
        if not self._named.get_subscription_count():
            return
        boxes = list(map(detections.box_of_detection, message.detections))
        try:
            names = self._thread.submit(
                lambda: self._ready_searcher().names_in(message.header, boxes)
            )
            for number, sighting in names.result().items():
                named = detections.hypothesis(sighting.best_name, sighting.score)
                message.detections[number].results.insert(0, named)
        finally:
            self._named.publish(message)


def main() -> None:
    run("search", SearchNode)


if __name__ == "__main__":
    main()
