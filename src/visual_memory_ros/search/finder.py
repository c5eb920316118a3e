"""Finds taught things: outlines everything, asks the memory, and keeps each one's best outline."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels, size_of
from visual_memory_ros.features.extractor import Extractor
from visual_memory_ros.features.view import check_image, resized
from visual_memory_ros.memory.answer import KNOWN
from visual_memory_ros.memory.learning.logistic import sigmoid
from visual_memory_ros.memory.sighting import Sighting
from visual_memory_ros.search.candidates import GRID, Candidate, candidates_in
from visual_memory_ros.search.found import Found

Consult = Callable[[Floats, Floats, Sequence[str]], list[Sighting]]
"""As `Memory.sightings`, which may run on another host."""

LONGEST_SIDE = 1280
JOINS = 7
"""How many pairs of touching outlines are tried as one thing."""
PROMISING = 0.1
"""The score from which an outline may be a part of a taught thing."""
TWIN = 0.3
"""Of a name's best log odds, the share that a second thing in the same light must reach."""
WHOLE_THING = 0.6
"""The quality from which an outline is a thing of its own, whose categories mean something."""


class _Judged(NamedTuple):
    candidate: Candidate
    sighting: Sighting

    @property
    def name(self) -> str | None:
        return self.sighting.best_name if self.sighting.score >= KNOWN else None

    @property
    def fit(self) -> float:
        return min(self.sighting.fit, float(sigmoid(15 * (self.candidate.quality - WHOLE_THING))))

    @property
    def score(self) -> float:
        """As a result; 0 if it is not looked for."""
        by_name = self.name and self.sighting.wanted_by_name
        return max(self.sighting.score if by_name else 0.0, self.fit)


class Finder:
    def __init__(self, extractor: Extractor, consult: Consult) -> None:
        self._extractor, self._consult = extractor, consult

    def find(self, bgr: Pixels, labels: Sequence[str] = ()) -> list[Found]:
        """The things of which all `labels` hold, the surest first."""
        check_image(bgr)
        size = size_of(bgr)
        scale = min(1, LONGEST_SIDE / max(size))
        width, height = (
            max(round(side * scale), least) for side, least in zip(size, GRID, strict=True)
        )
        bgr = bgr if (width, height) == size else resized(bgr, (width, height))
        *outlined, whole = self._judged(bgr, candidates_in(bgr), labels)
        outlined += self._judged(bgr, _joins(outlined), labels)
        results = [one for one in _one_each(outlined, whole) if one.score >= KNOWN]
        return sorted((_found(one, bgr, size) for one in results), key=lambda found: -found.score)

    def _judged(
        self, bgr: Pixels, candidates: list[Candidate], labels: Sequence[str]
    ) -> list[_Judged]:
        if not candidates:
            return []
        views = (candidate.view(bgr) for candidate in candidates)
        vectors = np.array([self._extractor.extract(view.image, view.mask) for view in views])
        sightings = self._consult(vectors, np.array([one.cues for one in candidates]), labels)
        return list(map(_Judged, candidates, sightings))


def _joins(outlined: list[_Judged]) -> list[Candidate]:
    """The network may part a thing where its colour changes; the memory knows better."""
    parts = sorted(outlined, key=lambda one: -one.sighting.score)
    joins: list[Candidate] = []
    for first, (part, sighting) in enumerate(parts):
        if sighting.score < PROMISING:
            break
        for other, its in parts[first + 1 :]:
            both_whole = min(part.quality, other.quality) > WHOLE_THING and its.score >= KNOWN
            if its.best_name != sighting.best_name or both_whole or not part.touches(other):
                continue
            joined = part.joined(other)
            known = [*joins, *(one.candidate for one in outlined)]
            if len(joins) < JOINS and all(joined.overlap(one) < 0.8 for one in known):
                joins.append(joined)
    return joins


def _one_each(outlined: list[_Judged], whole_image: _Judged) -> list[_Judged]:
    """A thing that is known by name also silences what its parts are taken for."""
    named = [one for one in (*outlined, whole_image) if one.name]
    named.sort(key=lambda one: -one.sighting.score)
    unnamed = [one for one in outlined if not one.name and one.fit >= KNOWN]
    kept: list[_Judged] = []
    for one in (*named, *sorted(unnamed, key=lambda one: -one.candidate.quality)):
        if not any(_is_part(one, other) for other in kept):
            kept.append(one)
    return kept


def _is_part(one: _Judged, kept: _Judged) -> bool:
    shared = one.candidate.shared_with(kept.candidate)
    if one.name != kept.name or not one.name:
        return shared > 0.5
    is_sliver = one.candidate.quality < WHOLE_THING and one.candidate.touches(kept.candidate)
    scores = np.minimum([one.sighting.score, kept.sighting.score], 0.9999)
    odds, its_odds = np.log(scores / (1 - scores))
    return bool(shared > 0.2 or is_sliver or odds < TWIN * its_odds)


def _found(one: _Judged, bgr: Pixels, size: tuple[int, int]) -> Found:
    mask = one.candidate.mask(bgr, size)
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return Found(one.name, one.score, one.sighting.categories, (x, y, width, height), mask)
