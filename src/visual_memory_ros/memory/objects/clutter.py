"""Names the outlines of a cluttered image, most of which show nothing that was taught.

The metric is the prior's, whitened once more by how such outlines vary, as in exemplar LDA
(Hariharan, Malik and Ramanan 2012): what any plain red or printed patch shares then counts little.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from visual_memory_ros.arrays import Floats
from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.logistic import sigmoid
from visual_memory_ros.memory.learning.metric import Metric, arrays_of, whitenings_of
from visual_memory_ros.memory.learning.snapshot import Snapshot
from visual_memory_ros.memory.objects.gallery import Gallery, part_sources
from visual_memory_ros.memory.objects.prior import FOLDER, shipped_prior
from visual_memory_ros.memory.objects.snapshot_parts import class_parts
from visual_memory_ros.profiles import Profile

RANKED = 5
FEW = 10
"""A search for fewer objects is no bolder, so that teaching a few more loses none."""
SCORE_WIDTH = 0.04
"""The lead that takes a score from 0.5 to 0.73."""
BOLDEST = 0.1
"""What a `boldness` of 1 adds to every lead."""


@dataclass(frozen=True)
class ClutterPrior:
    metric: Metric
    cue_weights: Floats
    """What an outline's own cues add to its similarity; `search.candidates` says which they are."""
    threshold: float
    """That the similarity must pass, but for its growth."""
    growth: float
    """Of the threshold, with the logarithm of the number of objects that are looked for."""

    def needed(self, objects: int) -> float:
        return self.threshold + self.growth * math.log(max(objects, FEW))

    def save(self, path: Path) -> None:
        """Without the whitenings that the profile's prior has."""
        arrays = {"centre": self.metric.centre, "cue_weights": self.cue_weights}
        arrays["levels"] = np.array([self.threshold, self.growth])
        path.write_bytes(save({**arrays, **arrays_of(self.metric.whitenings[-1:])}))


@cache
def shipped_clutter_prior(profile_name: str) -> ClutterPrior:
    arrays = load_file(FOLDER / f"clutter-{profile_name}.safetensors")
    whitenings = *shipped_prior(profile_name).metric.whitenings, *whitenings_of(arrays)
    metric = Metric(arrays["centre"], 1.0, whitenings)
    return ClutterPrior(metric, arrays["cue_weights"], *arrays["levels"].tolist())


class ClutterMatcher:
    """A learnt object is its prototypes, and the views that wait to be learnt are their mean."""

    def __init__(
        self,
        profile: Profile,
        snapshot: Snapshot,
        fresh: Examples,
        previous: "ClutterMatcher | None" = None,
    ) -> None:
        self._prior, self._columns = shipped_clutter_prior(profile.name), profile.objects.columns
        sources = part_sources(class_parts(snapshot))
        classes = np.where(fresh.counted, 0, fresh.classes)
        for class_id in set(classes.tolist()) - {0}:
            own = classes == class_id
            mean = fresh.matrix(self._columns, np.flatnonzero(own)).mean(axis=0, keepdims=True)
            sources[class_id, fresh.ids[own].tobytes()] = None, class_id, mean
        self._gallery: Gallery = Gallery(
            self._prior.metric, sources, previous._gallery if previous else None
        )
        entries = self._gallery.entries.values()
        self._owners = [entry.class_id for entry in entries for _ in entry.points]
        self._rows = np.concatenate([entry.points for entry in entries]) if entries else None

    def rankings(
        self, vectors: Floats, cues: Floats, boldness: float, one_name: bool
    ) -> list[list[tuple[int, float]]]:
        """For each outline its likeliest classes with their scores, best first.

        Each object that is looked for is a chance of a false alarm; the others are none.
        """
        if self._rows is None:
            return [[] for _ in vectors]
        needed = self._prior.needed(1 if one_name else len(set(self._owners))) - BOLDEST * boldness
        similarities = self._prior.metric.points(vectors[:, self._columns]) @ self._rows.T
        leads = similarities + (cues @ self._prior.cue_weights)[:, None] - needed
        rankings = []
        for scores in sigmoid(leads.astype(np.float64) / SCORE_WIDTH):
            best: dict[int, float] = {}
            for row in np.argsort(-scores)[: 4 * RANKED]:
                best.setdefault(self._owners[row], float(scores[row]))
            rankings.append(list(best.items())[:RANKED])
        return rankings
