"""The snapshot's parts: one for each group, and two for each category."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from visual_memory_ros.arrays import Floats, Ids
from visual_memory_ros.features.profiles import Profile
from visual_memory_ros.memory.categories.directions import Landmarks, to_bytes, to_floats
from visual_memory_ros.memory.categories.network import Network
from visual_memory_ros.memory.categories.scores import Tally
from visual_memory_ros.memory.snapshot import Changes, Part, Snapshot

GROUP = "categories/group/"
NETWORK = "categories/network/"
RECORD = "categories/record/"


@dataclass(frozen=True)
class Record:
    """What a category's own views have left behind. Rivals never change it."""

    tally: Tally
    centres: Floats

    def part(self) -> Part:
        return {
            "frequencies": np.rint(255 * self.tally.frequencies).astype(np.uint8),
            "counted": np.array([self.tally.count, self.tally.newest]),
            "lessons": self.tally.lessons,
            "centres": self.centres.astype(np.float16),
        }

    @staticmethod
    def read(part: Part) -> "Record":
        count, newest = part["counted"].tolist()
        tally = Tally(part["frequencies"] / np.float32(255), count, newest, part["lessons"])
        return Record(tally, part["centres"].astype(np.float32))


@dataclass(frozen=True)
class Category:
    network: Network
    directions: Floats
    """(channels, M) Over the group's landmarks, where it has any."""
    shares: Floats
    """How much the category rests on each of the profile's channels."""

    def part(self) -> Part:
        directions = self.directions.astype(np.float16)
        return {**vars(self.network), "directions": directions, "shares": self.shares}

    @staticmethod
    def read(part: Part) -> "Category":
        network = Network(**{field.name: part[field.name] for field in fields(Network)})
        return Category(network, part["directions"].astype(np.float32), part["shares"])


@dataclass(frozen=True)
class Group:
    members: Ids
    lessons: Ids
    """Every lesson that the group has learnt from."""
    channel: int
    """The place, in the scope, of the channel in which likeness is measured."""
    threshold: float
    deviation: float
    """Of a member's likeness."""
    landmarks: tuple[Landmarks, ...]
    """For each channel of the scope, or none."""
    stale: bool = False
    """Something that it has learnt was taken back."""

    def part(self) -> Part:
        part: dict[str, Any] = {
            "members": self.members,
            "lessons": self.lessons,
            "settings": np.array([self.channel, len(self.landmarks)]),
            "likeness": np.array([self.threshold, self.deviation]),
            "stale": np.array([self.stale]),
        }
        for number, landmarks in enumerate(self.landmarks):
            part[f"origin{number}"] = landmarks.origin
            part[f"axes{number}"] = to_bytes(landmarks.axes)
            part[f"places{number}"] = to_bytes(landmarks.places)
            part[f"support{number}"] = landmarks.support
        return part

    @staticmethod
    def read(part: Part) -> "Group":
        channel, count = part["settings"].tolist()
        threshold, deviation = part["likeness"].tolist()
        landmarks = tuple(
            Landmarks(
                part[f"origin{n}"],
                to_floats(part[f"axes{n}"]),
                to_floats(part[f"places{n}"]),
                part[f"support{n}"],
            )
            for n in range(count)
        )
        stale = bool(part["stale"][0])
        return Group(
            part["members"], part["lessons"], channel, threshold, deviation, landmarks, stale
        )


def parts_under(snapshot: Snapshot, prefix: str) -> dict[int, Part]:
    return {int(key[len(prefix) :]): snapshot[key] for key in snapshot if key.startswith(prefix)}


def group_key(snapshot: Snapshot, members: Ids) -> str:
    """A group's part is named after one of its categories, so that no label's text is in it."""
    keys = [f"{GROUP}{member}" for member in members.tolist()]
    return next((key for key in keys if key in snapshot), keys[0])


def retract(snapshot: Snapshot, lessons: set[int], categories: set[int]) -> Changes:
    """Drops the categories, and the nodes that the lessons seeded. The next round refits."""
    changes: Changes = {}
    for number, group in parts_under(snapshot, GROUP).items():
        kept = group["members"][~np.isin(group["members"], list(categories))]
        if len(kept) == len(group["members"]) and lessons.isdisjoint(group["lessons"].tolist()):
            continue
        changes[f"{GROUP}{number}"] = None
        if len(kept):
            stale = {**group, "members": kept, "stale": np.array([True])}
            changes[f"{GROUP}{number if number in kept else kept[0]}"] = stale
        for member in group["members"].tolist():
            network, record = f"{NETWORK}{member}", f"{RECORD}{member}"
            if member in categories:
                changes |= {key: None for key in (network, record) if key in snapshot}
            elif network in snapshot:
                changes |= _without_lessons(snapshot, network, record, list(lessons))
    return changes


def _without_lessons(snapshot: Snapshot, network: str, record: str, lessons: list[int]) -> Changes:
    changes: Changes = {}
    nodes = Category.read(snapshot[network]).network
    seeded = np.isin(nodes.lessons, lessons)
    # A side's first node is the mean of all its views, whichever it began at.
    seeded[:2] = False
    if seeded.any():
        changes[network] = {**snapshot[network], **vars(nodes.with_nodes(~seeded))}
    if np.isin(snapshot[record]["lessons"], lessons).any():
        centres = Record.read(snapshot[record]).centres
        changes[record] = Record(Tally.empty(centres.shape[1]), centres).part()
    return changes


@dataclass(frozen=True)
class CategorySummary:
    nodes: int
    features: Mapping[int, int]
    """How many each category has selected."""
    channels: Mapping[int, Mapping[str, float]]
    """For each category, each channel's share of the harm done by taking the channels away."""


def describe(profile: Profile, snapshot: Snapshot) -> CategorySummary:
    parts = parts_under(snapshot, NETWORK)
    return CategorySummary(
        len({seed for part in parts.values() for seed in part["seeds"].tolist()}),
        {category: len(part["features"]) for category, part in parts.items()},
        {
            category: dict(zip(profile.channels, part["shares"].tolist(), strict=True))
            for category, part in parts.items()
        },
    )
