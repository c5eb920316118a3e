"""What a category rests on."""

from collections.abc import Sequence

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.features.profiles import Profile
from visual_memory_ros.memory.categories.judge import Judge, evidence
from visual_memory_ros.memory.categories.material import Material
from visual_memory_ros.memory.categories.network import Network
from visual_memory_ros.memory.categories.scope import Scope
from visual_memory_ros.memory.spelling import COLOUR, KIND

VIEWS_PER_CATEGORY = 16


def leading_channel(scope: Scope, networks: Sequence[Network]) -> str:
    """Where a group's likeness is measured: for a property, where its first features lie."""
    firsts = [int(network.features[0]) for network in networks if network.decides]
    if scope.group in (COLOUR, KIND) or not firsts:
        return scope.usual_channel
    votes = {
        name: sum(cut.start <= first < cut.stop or first == scope.width + place for first in firsts)
        for place, (name, cut) in enumerate(scope.channels.items())
    }
    return max(votes, key=votes.__getitem__)


def channel_shares(
    profile: Profile, scope: Scope, judge: Judge, material: Material, rng: np.random.Generator
) -> Floats:
    """(G, the profile's channels) Each channel's share of the evidence lost without it.

    A channel is taken away from a category's views by giving them a negative example's instead.
    """
    harm = np.zeros((material.labels.shape[1], len(profile.channels)), np.float32)
    for name, columns in scope.channels.items():
        harm[:, list(profile.channels).index(name)] = 1e-6 * (columns == judge.columns)

    def mean_evidence(views: Floats, place: int) -> float:
        familiarity = (judge.likeness(views) - judge.threshold) / judge.deviation
        return float(evidence(judge.margins(views), familiarity)[:, place].mean())

    for place, labels in enumerate(material.labels.T):
        if len(scope.channels) == 1 or not (labels < 0).any():
            continue
        own, others = (
            material.views[rng.choice(np.flatnonzero(labels == side), VIEWS_PER_CATEGORY)]
            for side in (1, -1)
        )
        whole = mean_evidence(own, place)
        for name, columns in scope.channels.items():
            robbed = own.copy()
            robbed[:, columns] = others[:, columns]
            lost = max(whole - mean_evidence(robbed, place), 0)
            harm[place, list(profile.channels).index(name)] += lost
    return np.asarray(harm / harm.sum(axis=1, keepdims=True), np.float32)
