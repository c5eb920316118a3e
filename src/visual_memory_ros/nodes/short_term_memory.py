"""The short-term memory node: `features` in, answers out, and the only writer of the memory."""

import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from visual_memory_ros import msg
from visual_memory_ros.bringup.node_parameters import MemoryNodeParameters, default_memory_file
from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.memory.memory import Memory
from visual_memory_ros.memory.parameters import MemoryParameters
from visual_memory_ros.ros.conversions import memory_messages as messages
from visual_memory_ros.ros.conversions.stage_messages import FEATURES, Observed
from visual_memory_ros.ros.declaration import follow
from visual_memory_ros.ros.frames.links import Inlet
from visual_memory_ros.ros.frames.pacing import ANSWERED
from visual_memory_ros.ros.frames.rest import LONGEST_REST
from visual_memory_ros.ros.ids import first_id
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.qos import ANSWERS, EVENTS, FRAMES, LATCHED, NEWEST
from visual_memory_ros.ros.runtime import Life, StageNode
from visual_memory_ros.ros.services.exclusivity import Claim
from visual_memory_ros.ros.services.memory_services import MemoryServices
from visual_memory_ros.ros.services.remote_extractor import RemoteExtractor
from visual_memory_ros.ros.services.stall_watch import StallWatch
from visual_memory_ros.ros.services.teach_action import TeachAction
from visual_memory_ros.tutor.events import LabelEvent, Observation, RecognitionEvent
from visual_memory_ros.tutor.parameters import TutorParameters
from visual_memory_ros.tutor.showing import SECOND
from visual_memory_ros.tutor.tutor import Tutor

COMMIT_SECONDS = 1.0
LABEL_PATIENCE = 1.5
"""Seconds for which a label waits for the first good view of its object."""
REPEAT_SECONDS = 3.0
"""Between two `memory_state`s with no change: a latched message can miss a restarted node."""
_STATE_IN_DIAGNOSTICS = (
    *("profile", "revision", "names", "lessons", "short_term_views", "unlearnt_views"),
    *("object_nodes", "category_nodes", "file_bytes"),
)


class ShortTermMemoryNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self._settings = settings = self.declare(MemoryNodeParameters)
        parameters, tutoring = self.declare(MemoryParameters), self.declare(TutorParameters)
        self.refuse_unknown_parameters()
        claim, namespace = Claim(self), self.get_namespace()
        self._path = Path(settings.memory_file or default_memory_file(namespace)).expanduser()
        self._memory = Memory(
            self._path, settings.profile or None, parameters, settings.read_only, namespace
        )
        follow(self, MemoryNodeParameters, self._retune)
        follow(self, MemoryParameters, self._memory.retune)
        self.get_logger().info(f"memory file {self._path} ({self._memory.profile.name} profile)")

        self._states = self.create_publisher(msg.MemoryState, "memory_state", LATCHED)
        self._state, self._stating = msg.MemoryState(), threading.Lock()
        self._publish_state()  # Early, since the features node waits for the profile.
        self._recognitions = self.create_publisher(msg.Recognition, "recognition", ANSWERS)
        self._events = self.create_publisher(msg.RecognitionEvent, "recognition_events", EVENTS)
        self._label_events = self.create_publisher(msg.LabelEvent, "label_events", EVENTS)
        self._markers = self.create_publisher(MarkerArray, "markers", FRAMES)
        self._answered = self.create_publisher(Header, ANSWERED, NEWEST)

        self._tutor = Tutor(self._memory, tutoring, first_id(), LABEL_PATIENCE)
        self._tutoring, self._shown_at = tutoring, 0
        follow(self, TutorParameters, self._retune_tutor)
        self._extractor = RemoteExtractor(self, self._memory)
        self._header, self._seen_at = Header(), time.monotonic()
        self._announcing = threading.Lock()
        self._changed, self._foreign_features = threading.Event(), threading.Event()
        self._stalls = StallWatch(self._tutor.track_in_view)
        services = MemoryServices(
            self,
            self._memory,
            self._tutor,
            self._extractor,
            self._stalls,
            self._announce,
            claim,
            settings.read_only,
        )
        self._teaching = TeachAction(self, self._tutor, services)
        Inlet(self, FEATURES, self._process)
        self.every(0.5, self._check_sight)
        self.every(REPEAT_SECONDS, self._repeat_state)
        self.health.details = self._details
        self.start_thread(self._commit_and_publish)
        self.start_thread(self._follow_extractor)

    def close(self) -> None:
        self._teaching.close()
        self._tutor.commit()
        self._memory.close()

    def _retune(self, settings: MemoryNodeParameters) -> None:
        self._settings = settings

    def _retune_tutor(self, tutoring: TutorParameters) -> None:
        self._tutor.retune(tutoring)
        self._tutoring = tutoring

    def _process(self, given: Observed) -> None:
        target, observation = given
        if observation.fingerprint != self._memory.fingerprint:
            self._foreign_features.set()
        recognition = self._tutor.observe(observation)
        self._stalls.beat()
        self._header, self._seen_at = target.header, time.monotonic()
        message = messages.recognition_message(target, recognition)
        self._recognitions.publish(message)
        resting = self._recognitions.topic_name if self._may_rest(observation) else ""
        self._answered.publish(Header(stamp=target.header.stamp, frame_id=resting))
        self._publish_events(recognition.events)
        if self._markers.get_subscription_count():
            self._markers.publish(messages.markers_message(message))
        self.health.count_frame(observation.stamp)

    def _may_rest(self, observation: Observation) -> bool:
        """Not while a label can still mean the last object, since the frames tell its age."""
        if observation.track_id or observation.hidden_track_id:
            self._shown_at = observation.stamp
        gone_for = abs(observation.stamp - self._shown_at) / SECOND
        would_time_out = self._settings.camera_timeout < 3 * LONGEST_REST
        return gone_for > self._tutoring.late_label_seconds + 1 and not would_time_out

    def _check_sight(self) -> None:
        self._stalls.beat()
        if time.monotonic() - self._seen_at > self._settings.camera_timeout:
            self._publish_events(self._tutor.end_showings())

    def _publish_events(self, events: Iterable[RecognitionEvent]) -> None:
        for event in events:
            self._events.publish(messages.recognition_event_message(event, self._header))

    def _announce(self, *further: LabelEvent) -> None:
        with self._announcing:  # Keeps the events of two clients in their order.
            for event in (*self._tutor.take_events(), *further):
                message = messages.label_event_message(event, self._header.frame_id)
                if not event.stamp:
                    message.header = self._header
                self._label_events.publish(message)
        if self._memory.revision != self._state.revision:
            self._changed.set()

    def _commit_and_publish(self) -> None:
        """All that waits for the disk, away from the frames."""
        commit_at = time.monotonic()
        while not self.stopping.is_set():
            self._changed.wait(commit_at - time.monotonic())
            self._changed.clear()
            if time.monotonic() >= commit_at:
                commit_at = time.monotonic() + COMMIT_SECONDS
                self._attempt("storage", self._tutor.commit)
                self._announce()  # A lesson that was pointed out records its views.
            if self._memory.revision != self._state.revision:
                self._attempt("state", self._publish_state)
                time.sleep(0.1)  # So that a burst of changes is published once.

    def _follow_extractor(self) -> None:
        while self._foreign_features.wait() and not self.stopping.is_set():
            self._attempt("extractor", self._extractor.adopt)
            self._foreign_features.clear()
            time.sleep(0.5)

    def _attempt(self, subject: str, work: Callable[[], None]) -> None:
        try:
            work()
        except VisualMemoryError as error:
            if not self.stopping.is_set():  # Else the file has been closed meanwhile.
                self.health.report(subject, str(error))
        else:
            self.health.report(subject, None)

    def _publish_state(self) -> None:
        state = messages.state_message(self._memory)
        state.header.stamp = self.get_clock().now().to_msg()
        state.read_only = self._settings.read_only
        self._state = state
        self._repeat_state()

    def _repeat_state(self) -> None:
        with self._stating:  # An older state must never follow a newer one.
            self._states.publish(self._state)

    def _details(self) -> dict[str, object]:
        return {
            "memory_file": self._path,
            **{name: getattr(self._state, name) for name in _STATE_IN_DIAGNOSTICS},
            "categories": len(self._state.categories),
            "rebuilding": self._extractor.rebuilding,
        }


def main() -> None:
    run("short_term_memory", ShortTermMemoryNode)


if __name__ == "__main__":
    main()
