"""Subscriptions that adapt their message type and QoS to the publishers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from visual_memory_ros.ros.conversions.serialised import type_name, unpacked
from visual_memory_ros.ros.frames.inbox import Inbox

DEPTH = 3
"""Enough to pair two topics, and too few for delay to build up."""
_PAST_THE_STAMP = 12
"""Bytes into a serialised message that begins with a header."""


class _Terms(NamedTuple):
    topic: str
    kind: Any
    reliable: bool = False
    latched: bool = False


class AdaptiveSubscription:
    """Takes its topic, message type and reliability from the publishers, at each `refresh`.

    The first of `topics` that has a publisher counts; until one has, the first of `kinds` is
    expected on the first. `rare` is for a message that may be sent only once, or be latched.
    With an `inbox`, the messages go there and not to the node's executor. They then come as a
    bag's do; and a `rare` one wakes nobody, and is passed over if only its stamp is new.
    """

    def __init__(
        self,
        node: Node,
        topics: Sequence[str],
        kinds: Sequence[Any],
        callback: Callable[[Any], object],
        rare: bool = False,
        inbox: Inbox | None = None,
    ) -> None:
        self.received = 0
        self.skipped = self.lost = 0
        """Messages that were overwritten while the reader was busy, and that never came."""
        self._node, self._inbox, self._reader = node, inbox, inbox or node
        self._latest = b""
        self._topics = topics
        self._kinds = {type_name(kind): kind for kind in kinds}
        self._callback = callback
        self._rare = rare
        self._expected = {_Terms(topics[0], kinds[0]), _Terms(topics[0], kinds[0], reliable=rare)}
        self._subscriptions: dict[_Terms, Subscription] = {}
        self._sequence_number: int | None = None
        self.has_publisher = False
        self.refresh()

    def refresh(self) -> None:
        offered = self._offered()
        self.has_publisher = bool(offered)
        self._keep(offered or set(self._subscriptions) or self._expected)

    def close(self) -> None:
        """Until the next `refresh`."""
        self._keep(set())

    def _offered(self) -> set[_Terms]:
        for topic in self._topics:
            terms = {
                _Terms(
                    topic,
                    self._kinds[publisher.topic_type],
                    publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE,
                    self._rare
                    and publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
                )
                for publisher in self._node.get_publishers_info_by_topic(topic)
                if publisher.topic_type in self._kinds
            }
            if terms:
                # A topic has one type within a process, and best effort hears every publisher.
                weakest = min(terms, key=lambda one: (one.reliable, one.kind.__name__))
                return {one for one in terms if one.kind is weakest.kind and self._rare} | {weakest}
        return set()

    def _keep(self, wanted: set[_Terms]) -> None:
        for terms in self._subscriptions.keys() - wanted:
            self._reader.destroy_subscription(self._subscriptions.pop(terms))
        for terms in wanted - self._subscriptions.keys():
            qos = QoSProfile(depth=DEPTH)
            if not terms.reliable:
                qos.reliability = ReliabilityPolicy.BEST_EFFORT
            if terms.latched:
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            self._subscriptions[terms] = self._subscribe(terms, qos)
            self._sequence_number = None

    def _subscribe(self, terms: _Terms, qos: QoSProfile) -> Subscription:
        if self._inbox:
            receive = partial(self._receive_bytes, terms)
            return self._inbox.create_subscription(
                terms.kind, terms.topic, receive, qos, wakes=not self._rare, raw=True
            )
        # A mismatch needs no warning here: the next refresh mends it.
        no_events = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self._node.create_subscription(
            terms.kind, terms.topic, self._callback, qos, event_callbacks=no_events
        )

    def _receive_bytes(self, terms: _Terms, serialised: bytes, info: dict[str, Any]) -> object:
        if self._rare:
            previous, self._latest = self._latest, serialised[_PAST_THE_STAMP:]
            if previous == self._latest:
                return None
        self._count(info)
        return self._callback(unpacked(serialised, terms.kind, terms.topic))

    def _count(self, info: dict[str, Any]) -> None:
        number = info.get("publication_sequence_number")  # Not every middleware has them.
        if number and self._sequence_number:
            missed = max(0, number - self._sequence_number - 1)
            if info["queue_was_full"]:
                self.skipped += missed
            else:
                self.lost += missed
        self._sequence_number = number
        self.received += 1
