"""Names objects by their nearest prototype: a feature vector in, scored classes out.

Views that are not yet consolidated stand beside the prototypes. Similarities are pooled along the
track, and `open_set` turns them into scores.
"""

from collections import deque

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.logistic import sigmoid
from visual_memory_ros.memory.learning.snapshot import Snapshot
from visual_memory_ros.memory.objects.gallery import Gallery, part_sources
from visual_memory_ros.memory.objects.open_set import Cues
from visual_memory_ros.memory.objects.prior import Prior, shipped_prior
from visual_memory_ros.memory.objects.snapshot_parts import (
    METRIC,
    CalibratedMetric,
    class_parts,
    read_metric,
)
from visual_memory_ros.profiles import Profile
from visual_memory_ros.vectors import unit_length

RANKED = 5
"""How many classes an answer lists."""
LEAST_AGREEMENT = 0.5
"""Of the length of a track's mean point. Views that agree less are not of one object."""
WELL_TURNED = 0.25
"""By so much is the cosine of a turned object's mean view above that of its single ones."""


class ObjectTrack:
    """The latest views of one showing. They are scored again whenever the memory changes."""

    def __init__(self) -> None:
        self.vectors: deque[Floats] = deque()
        self.points: deque[Floats] = deque()
        """The vectors under the metric of `scored_by`."""
        self.similarities: deque[dict[int, float]] = deque()
        self.scored_by: Gallery | None = None


class ObjectRecognizer:
    def __init__(
        self,
        profile: Profile,
        snapshot: Snapshot,
        fresh: Examples,
        previous: "ObjectRecognizer | None" = None,
        prior: Prior | None = None,
    ) -> None:
        self._columns, self._parts = profile.objects.columns, profile.object_parts
        self._prior = prior or shipped_prior(profile.name)
        self._settings = profile.object_settings
        self._weighs_parts = bool(self._prior.weights[:, Cues._fields.index("parts")].any())
        self._calibrated: CalibratedMetric = read_metric(
            snapshot.get(METRIC),
            self._prior,
            previous._calibrated if previous else None,
        )
        self._learnt = class_parts(snapshot)
        self._unlearnt: dict[int, list[Floats]] = {}
        sources = part_sources(self._learnt)
        classes = np.where(fresh.counted, 0, fresh.classes).tolist()
        for view, class_id, vector in zip(fresh.ids.tolist(), classes, fresh.vectors, strict=True):
            if class_id:
                sources[view, class_id] = (None, class_id, vector[None, self._columns])
                self._unlearnt.setdefault(class_id, []).append(vector[self._parts])
        self._layouts: dict[int, Floats] = {}
        self._gallery: Gallery = Gallery(
            self._calibrated.metric, sources, previous._gallery if previous else None
        )

    def observe(
        self, vector: Floats, track: ObjectTrack, boldness: float = 0.0
    ) -> list[tuple[int, float]]:
        """Adds a view to the track, and gives the likeliest classes with scores, best first."""
        ranking, cues = self.match(vector, track, self._weighs_parts)
        if not ranking:
            return []
        is_learnt = ranking[0][0] not in self._unlearnt
        lead = cues.lead(self._prior, is_learnt) + boldness * self._settings.boldest
        classes, similarities = zip(*ranking, strict=True)
        leads = np.array(similarities) + (lead - cues.similarity)
        scores = sigmoid(leads / self._settings.score_width)
        return list(zip(classes, scores.tolist(), strict=True))

    def match(
        self, vector: Floats, track: ObjectTrack, with_parts: bool = True
    ) -> tuple[list[tuple[int, float]], Cues]:
        """Adds a view, and gives the likeliest classes with similarities, and the best's cues."""
        self._follow(vector, track)
        # The cosines' sum over the length of the points' sum is the cosine of the mean point.
        count = len(track.vectors)
        length = max(float(np.linalg.norm(sum(track.points))), LEAST_AGREEMENT * count)
        pooled: dict[int, float] = {}
        for similarities in track.similarities:
            for class_id, similarity in similarities.items():
                pooled[class_id] = pooled.get(class_id, 0.0) + similarity / length
        ranking = sorted(pooled.items(), key=lambda entry: -entry[1])[:RANKED]
        if not ranking:
            return [], Cues(0, 0, 0, 0, 0)
        classes, best = zip(*ranking, strict=True)
        parts = self._parts_cosine(track, classes[0]) if with_parts else 0.0
        sides = min(1 - 1 / count, (count / length - 1) / WELL_TURNED)
        strangers, most = self._calibrated.strangers, self._settings.close_rival
        return ranking, Cues.of(best, strangers, sides, parts, most)

    def _follow(self, vector: Floats, track: ObjectTrack) -> None:
        if len(track.vectors) == self._settings.track_views:
            track.vectors.popleft()
            track.points.popleft()
            track.similarities.popleft()
        track.vectors.append(vector)
        if track.scored_by is not self._gallery:
            track.scored_by = self._gallery
            track.points.clear()
            track.similarities.clear()
        if track.points and np.array_equal(vector, track.vectors[-2]):  # An unchanged view.
            track.points.append(track.points[-1])
            track.similarities.append(track.similarities[-1])
            return
        unscored = [vector] if track.similarities else track.vectors
        own = np.array([one[self._columns] for one in unscored], np.float32)
        points = self._gallery.metric.points(own)
        track.points.extend(points)
        track.similarities.extend(self._gallery.similarities(points))

    def _parts_cosine(self, track: ObjectTrack, class_id: int) -> float:
        layout: Floats = np.mean([vector[self._parts] for vector in track.vectors], axis=0)
        return float(unit_length(layout - self._prior.usual_parts) @ self._layout_of(class_id))

    def _layout_of(self, class_id: int) -> Floats:
        if class_id not in self._layouts:
            known = self._unlearnt.get(class_id) or [self._learnt[class_id]["parts"]]
            mean = np.mean(known, axis=0, dtype=np.float32)
            self._layouts[class_id] = unit_length(mean - self._prior.usual_parts)
        return self._layouts[class_id]

    def confusions(self, count: int) -> list[tuple[int, int, float]]:
        """The pairs of classes that are most alike, with their similarity."""
        pairs: dict[tuple[int, int], float] = {}
        for one, similarities in self._gallery.neighbours().items():
            for other, similarity in similarities.items():
                if other != one:
                    pair = min(one, other), max(one, other)
                    pairs[pair] = max(pairs.get(pair, 0.0), min(similarity, 1.0))
        closest = sorted(pairs.items(), key=lambda entry: -entry[1])[:count]
        return [(*pair, similarity) for pair, similarity in closest]
