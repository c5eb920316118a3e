"""Subscriptions that one thread waits for and reads by itself.

rclpy's executor builds a wait set of all that its node has, twice for each message, and the
message would still have to change threads. That costs more than a frame with nothing in view.
"""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple, TypeAlias

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.exceptions import InvalidHandle
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from visual_memory_ros.ros.runtime import StageNode

Receive: TypeAlias = Callable[[Any, dict[str, Any]], object]
"""Gets a message and rclpy's facts about it. Of those, `queue_was_full` is added here.
It returns True if the message was the last of a frame's."""
MAX_SUBSCRIPTIONS = 8
LONGEST_GUESS = 0.05
"""Seconds for which it sleeps through all but the topic that came last the time before."""


class _NotForTheExecutor(ReentrantCallbackGroup):  # type: ignore[misc]  # rclpy has no types.
    def can_execute(self, entity: object) -> bool:
        return False


class _Entry(NamedTuple):
    subscription: Subscription
    wakes: bool


class Inbox:
    """`wait` and `read` are for one thread, on which the callbacks run; the rest is for any."""

    def __init__(self, node: StageNode) -> None:
        self._node, self._group = node, _NotForTheExecutor()
        self._entries: tuple[_Entry, ...] = ()
        self._came_last: Subscription | None = None
        self._bell = GuardCondition(None, None, node.context)
        self._waiting = threading.Lock()
        with node.context.handle:
            self._wait_set = rclpy_implementation.WaitSet(
                MAX_SUBSCRIPTIONS, 1, 0, 0, 0, 0, node.context.handle
            )
        node.before_closing.append(self._let_go)

    def create_subscription(
        self,
        kind: Any,
        topic: str,
        receive: Receive,
        qos: QoSProfile,
        wakes: bool = True,
        **options: Any,
    ) -> Subscription:
        """One that `wakes` nobody is read with the others, and before them."""
        # A handler for QoS events would wake the executor at every message.
        options["event_callbacks"] = SubscriptionEventCallbacks(use_default_callbacks=False)
        subscription = self._node.create_subscription(
            kind, topic, receive, qos, callback_group=self._group, **options
        )
        entries = *self._entries, _Entry(subscription, wakes)
        self._entries = tuple(sorted(entries, key=lambda entry: entry.wakes))
        self.wake()
        return subscription

    def destroy_subscription(self, subscription: Subscription) -> None:
        self._entries = tuple(one for one in self._entries if one.subscription is not subscription)
        self._node.destroy_subscription(subscription)
        self.wake()

    def wake(self) -> None:
        self._bell.trigger()

    def wait(self, seconds: float) -> None:
        """Until a message is there, or `wake` has been called."""
        with self._waiting, ExitStack() as in_use, suppress(InvalidHandle):
            if self._node.stopping.is_set():
                return
            self._wait_set.clear_entities()
            self._wait_set.add_guard_condition(self._bell.handle)
            awaited = [subscription for subscription, wakes in self._entries if wakes]
            if len(awaited) > 1 and self._came_last in awaited:  # One waking for a pair.
                awaited, seconds = [self._came_last], min(seconds, LONGEST_GUESS)
            self._came_last = None
            for subscription in awaited:
                in_use.enter_context(subscription.handle)
                self._wait_set.add_subscription(subscription.handle)
            self._wait_set.wait(max(0, round(seconds * 1e9)))

    def read(self) -> None:
        """Hands each waiting message to its callback, whose error rejects only that message."""
        for subscription, _ in self._entries:
            try:
                messages = _waiting_in(subscription)
                for message, facts in messages:
                    facts["queue_was_full"] = len(messages) == subscription.qos_profile.depth
                    if subscription.callback(message, facts):
                        self._came_last = subscription
            except Exception as error:
                self._node.health.reject(error)

    def _let_go(self) -> None:
        """A subscription that is waited for would outlive its node, with the shared memory."""
        self.wake()
        with self._waiting:
            self._entries = ()


def _waiting_in(subscription: Subscription) -> list[tuple[Any, dict[str, Any]]]:
    messages = []
    with suppress(InvalidHandle), subscription.handle:
        for _ in range(subscription.qos_profile.depth):
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken is None:
                break
            messages.append(taken)
    return messages
