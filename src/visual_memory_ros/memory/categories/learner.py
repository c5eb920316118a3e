"""A round of category learning: each group that has something new, until it rests."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.features.profiles import DEFAULT, Profile
from visual_memory_ros.memory.categories import familiarity
from visual_memory_ros.memory.categories.directions import Directions, learn_directions
from visual_memory_ros.memory.categories.growth import Growth
from visual_memory_ros.memory.categories.judge import Judge
from visual_memory_ros.memory.categories.material import Material, gather
from visual_memory_ros.memory.categories.network import Network
from visual_memory_ros.memory.categories.reliance import channel_shares, leading_channel
from visual_memory_ros.memory.categories.scope import Scope, members_by_group
from visual_memory_ros.memory.categories.scores import Tally, activations, feature_scores
from visual_memory_ros.memory.categories.storage import (
    NETWORK,
    RECORD,
    Category,
    Group,
    Record,
    group_key,
)
from visual_memory_ros.memory.examples import Examples
from visual_memory_ros.memory.snapshot import Changes, Learning, Part, Snapshot


class CategoryLearner:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    def learn(self, snapshot: Snapshot, examples: Examples, rng: np.random.Generator) -> Learning:
        changes: Changes = {}
        for group, members in members_by_group(examples.category_groups).items():
            before = snapshot.get(group_key(snapshot, examples.category_ids[members]))
            news = examples.memberships[np.ix_(examples.fresh, members)].any()
            if news or (before is not None and before["stale"][0]):
                round_ = _Round(self._profile, snapshot, examples, group, members)
                changes |= yield from round_.run(rng)
        return {key: part for key, part in changes.items() if not _same(part, snapshot.get(key))}


def _same(part: Part | None, other: Part | None) -> bool:
    if part is None or other is None:
        return part is other
    return part.keys() == other.keys() and all(np.array_equal(part[k], other[k]) for k in part)


class _Round:
    def __init__(
        self, profile: Profile, snapshot: Snapshot, examples: Examples, group: str, members: Ids
    ) -> None:
        self._profile, self._snapshot, self._examples = profile, snapshot, examples
        self._scope = Scope(profile, group)
        shown = (examples.memberships[:, members] > 0).any(axis=0)
        recorded = [f"{RECORD}{n}" in snapshot for n in examples.category_ids[members]]
        self._members = members[shown | np.array(recorded)]
        self._ids = examples.category_ids[self._members]

    def run(self, rng: np.random.Generator) -> Learning:
        if not len(self._ids):
            return {}
        scope, key = self._scope, group_key(self._snapshot, self._ids)
        before = self._snapshot.get(key)
        stale = before is not None and bool(before["stale"][0])
        old = {
            place: Record.read(part)
            for place, number in enumerate(self._ids)
            if (part := self._snapshot.get(f"{RECORD}{number}"))
        }
        rehearsed = {place: record.centres for place, record in old.items()}
        material = yield from gather(self._examples, self._members, scope, rehearsed)
        active = activations(material.views, scope)
        records = []
        for place in range(len(self._ids)):
            records.append(self._recorded(old.get(place), material, place, active))
            yield

        offered: list[Directions] = []
        if self._profile.name == DEFAULT.name and (material.labels < 0).any():
            for columns in scope.channels.values():
                offered.append((yield from learn_directions(material, columns, rng)))
        networks = yield from self._grown(material, active, records, offered, stale)

        channel = leading_channel(scope, networks)
        expected = familiarity.refined(
            familiarity.prior(self._profile.name, channel), material, scope.channels[channel]
        )
        yield
        lessons = self._examples.lessons[self._examples.memberships[:, self._members].any(axis=1)]
        group = Group(
            self._ids,
            np.union1d(lessons, lessons if before is None or stale else before["lessons"]),
            list(scope.channels).index(channel),
            expected.threshold(),
            expected.members.deviation,
            tuple(channel.landmarks for channel in offered),
        )
        categories = self._described(group, networks, records, offered, material, rng)
        changes: Changes = {key: group.part()}
        for number, category, record in zip(self._ids, categories, records, strict=True):
            changes |= {f"{NETWORK}{number}": category.part(), f"{RECORD}{number}": record.part()}
        return changes

    def _recorded(self, old: Record | None, material: Material, place: int, active: Mask) -> Record:
        positive = material.labels[:, place] > 0
        tally = old.tally if old else Tally.empty(self._scope.width)
        updated = tally.updated(material, positive, active)
        if old and updated is tally:
            return old
        centres = familiarity.find_centres(material.views[positive], self._scope.width)
        return Record(updated, centres)

    def _grown(
        self,
        material: Material,
        active: Mask,
        records: Sequence[Record],
        offered: Sequence[Directions],
        stale: bool,
    ) -> Generator[None, None, list[Network]]:
        networks = [
            Category.read(part).network
            if not stale and (part := self._snapshot.get(f"{NETWORK}{number}"))
            else Network.empty()
            for number in self._ids
        ]
        growths = {}
        for place, scores in self._scores(material, active, records):
            growths[place] = Growth(networks[place], material, place, active, scores, offered)
            yield
        while busy := [growth for growth in growths.values() if not growth.resting]:
            blame = np.zeros(len(material.views), np.float32)
            for growth in busy:
                blame[growth.rows] += growth.errors
            for growth in busy:
                growth.grow(blame)
                yield
        for place, growth in growths.items():
            growth.prune()
            networks[place] = growth.network
            yield
        return networks

    def _scores(
        self, material: Material, active: Mask, records: Sequence[Record]
    ) -> Iterator[tuple[int, Floats]]:
        """For each category that has negative examples, against its rivals' counts."""
        frequencies = [record.tally.frequencies for record in records]
        # Lessons that only say what a thing is not are in no category's counts.
        denials = (material.labels <= 0).all(axis=1)
        for place, labels in enumerate(material.labels.T):
            if (labels < 0).any():
                rivals = np.flatnonzero((material.labels[labels < 0] > 0).any(axis=0))
                others = [frequencies[rival] for rival in rivals]
                if (denied := denials & (labels < 0)).any():
                    others.append(active[denied].mean(axis=0, dtype=np.float32))
                yield place, feature_scores(frequencies[place], np.mean(others, axis=0))

    def _described(
        self,
        group: Group,
        networks: Sequence[Network],
        records: Sequence[Record],
        offered: Sequence[Directions],
        material: Material,
        rng: np.random.Generator,
    ) -> list[Category]:
        shape = (len(offered), len(material.views) if offered else 0, len(networks))
        directions = np.array([each.directions for each in offered], np.float32).reshape(shape)
        categories = [
            Category(network, directions[:, :, place], np.zeros(0, np.float32))
            for place, network in enumerate(networks)
        ]
        judge = Judge(self._scope, group, categories, [record.centres for record in records])
        shares = channel_shares(self._profile, self._scope, judge, material, rng)
        return [replace(c, shares=share) for c, share in zip(categories, shares, strict=True)]
