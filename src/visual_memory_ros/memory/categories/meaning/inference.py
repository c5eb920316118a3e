"""Finds out from the lessons whether each word rests on colour, on shape, or on neither alone.

This is cross-situational word learning (Siskind 1996) with mutual exclusivity (Markman and Wachtel
1988). Each cue adds to a word's log odds for the three senses, and since some cues depend on the
senses of other words, all are iterated as a mean field:

- *Coherence*: the things that have a word are alike in its respect.
- *Separation*: they are more alike there than they are to the things that lack it.
- *Contrast*: no thing that is as alike there has a rival in the word's place.
- *Company*: words that are given together mostly speak of different respects.
- *Substitution*: a word in the place of another, said of a thing that differs, is of its sense.
- *Hints*: the tutor's list of colours, or a group before a colon.
"""

import math
from collections.abc import Sequence

import numpy as np

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.memory.categories.feature_space import FeatureSpace
from visual_memory_ros.memory.categories.meaning.things import Things, things_of
from visual_memory_ros.memory.categories.meaning.vocabulary import SENSES, Meaning
from visual_memory_ros.memory.labels.spelling import OTHER
from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.logistic import sigmoid, softmax

# Natural logarithms of odds. Triples are in the order of `SENSES`, and pairs in that of `RESPECTS`.
PRIOR = (-0.7, 0.0, -2.5)
HINT = 10.0
CONTRAST = -2.5
COMPANY = (-3.0, -0.8)
SUBSTITUTION = 2.5
BARE_SUBSTITUTION = 4.0
"""For words that are said alone. It says which group to try, and settles nothing."""
SETTLED = 2.0

SHARPNESS = 4.0
"""Turns a likeness into the log odds that two things are the same in a respect."""
COHERENT = 0.85
"""The chance that a thing is like another that has its word, in that word's respect."""
COINCIDENT = 0.25
"""The chance that any two things are alike in a respect."""
FIRST_IN_LINE = 0.65
"""The chance that the next most alike thing has the word, in that word's respect."""
LONE_LOOK = 0.25
"""The chance that no other thing of a word has this one's look."""
SLACK = 0.3
"""A rival's thing contradicts a word if it is at most so much less alike than the word's own."""
TELLING_THINGS = 6
"""More things of one word add no certainty, since they share whatever misleads."""
ITERATIONS = 16
CONVERGED = 0.05
_log_gamma = np.vectorize(math.lgamma, [float])


def infer_meanings(
    examples: Examples, space: FeatureSpace, known: Sequence[Meaning | None], revise: bool
) -> list[Meaning]:
    """For each category. A `known` meaning stays unless it may be revised and has views."""
    if not examples.memberships.any() or (all(known) and not revise):
        hints = examples.category_hints
        return [old or _decided(_hinted(hint)) for old, hint in zip(known, hints, strict=True)]
    things = things_of(examples, space)
    has_views = np.count_nonzero(things.said > 0, axis=0).tolist()
    kept = [None if revise and shown else old for old, shown in zip(known, has_views, strict=True)]
    odds, habit = _Cues(things, examples, kept).log_odds()
    given = (things.said > 0).astype(np.float32)
    on_the_same_thing = things.identical @ given > 0
    meanings = []
    for index, old in enumerate(kept):
        own = on_the_same_thing[given[:, index] > 0]
        alongside = own.all(axis=0) & ~examples.companions[index] & (len(own) == 1)
        alongside[index] = False
        others = tuple(examples.category_ids[alongside].tolist())
        meanings.append(old or _decided(odds[index], habit[index], others))
    return meanings


def _hinted(hint: str) -> Floats:
    return np.array(
        [odds + HINT * (hint == sense) for sense, odds in zip(SENSES, PRIOR, strict=True)]
    )


def _decided(odds: Floats, habit: Floats | float = 0, alongside: tuple[int, ...] = ()) -> Meaning:
    best = int((odds + habit).argmax())
    sense = SENSES[best]
    settled = sense != OTHER and bool(odds[best] - odds[1 - best] >= SETTLED)
    return Meaning(sense, settled, () if settled else alongside)


class _Cues:
    """A *use* is one word said of one thing."""

    def __init__(self, things: Things, examples: Examples, kept: Sequence[Meaning | None]) -> None:
        given = things.said > 0
        self._thing, self._word = np.nonzero(given)
        self._given, self._count = given.astype(np.float32), given.shape[1]
        self._hints = np.array(examples.category_hints, str)
        self._prior = np.array([_hinted(hint) for hint in examples.category_hints])
        for index, old in enumerate(kept):
            if old:
                self._prior[index] = _hinted(old.sense if old.settled else "")
        self._apart = ~examples.companions & ~np.eye(self._count, dtype=bool)
        self._lacks = ~given[:, self._word].T
        self._denies = (things.said < 0)[:, self._word].T

        # These are (respects, uses, things): the use's thing beside each other thing.
        likeness = things.likeness[:, self._thing]
        fellows = ~self._lacks & (self._thing[:, None] != np.arange(len(given)))
        self._fellows = fellows.sum(axis=1)
        nearest = np.where(fellows, likeness, -np.inf).max(axis=2)
        self._nearer = likeness > nearest[..., None]
        self._alike = sigmoid(SHARPNESS * likeness)
        self._as_alike = sigmoid(SHARPNESS * (likeness - self._bars(nearest, len(given))))
        coherence = _coherence(sigmoid(SHARPNESS * nearest), self._fellows)
        # A word with several looks is no less a kind for that, so "other" gets the better.
        better = np.argmax([np.bincount(self._word, own) for own in coherence], axis=0)[self._word]
        self._coherence = np.vstack([coherence, np.choose(better, coherence)])
        self._substitutes = _substitutes(given)[self._thing] & self._lacks
        self._bare = given.sum(axis=1)[self._thing] == 1

    def _bars(self, nearest: Floats, things: int) -> Floats:
        """How alike two things must be to belong under one word: as the things of either word."""
        theirs = np.full((2, things), -np.inf)
        np.maximum.at(theirs.T, self._thing, nearest.T)
        usual = np.where(self._fellows[:, None] > 0, nearest[..., None], theirs[:, None])
        return np.asarray(np.where(np.isfinite(usual), np.maximum(usual - SLACK, 0), 1))

    def log_odds(self) -> tuple[Floats, Floats]:
        """(C, 3) each: from the evidence, and from the tutor's habit of naming by one word."""
        odds, habit = self._prior + self._summed(self._coherence), np.zeros_like(self._prior)
        for _ in range(ITERATIONS):
            new_odds, new_habit = self._given_the_others(softmax(odds + habit))
            if max(np.abs(new_odds - odds).max(), np.abs(new_habit - habit).max()) < CONVERGED:
                break
            odds, habit = (odds + new_odds) / 2, (habit + new_habit) / 2
        return odds, habit

    def _given_the_others(self, chances: Floats) -> tuple[Floats, Floats]:
        seen, (said, habit) = self._coherence.copy(), np.zeros((2, 3, len(self._word)), np.float32)
        for respect in (0, 1):
            own = chances[:, respect]
            rivals = self._in_place_of_the_word(1 - chances[:, 1 - respect]) * self._lacks
            rivals = np.maximum(rivals, self._denies)
            nearer = (rivals * self._nearer[respect]).sum(axis=1)
            separation = _separation(nearer, rivals.sum(axis=1), self._fellows)
            contrast = CONTRAST * self._contradicted(respect, rivals, own, separation)
            seen[respect] += separation + contrast
            company = (self._given @ own)[self._thing] - own[self._word]
            said[respect] = COMPANY[respect] * np.minimum(company, 1)
            others = self._in_place_of_the_word(own) * self._lacks
            repeats = (others * self._as_alike[respect]).max(axis=1) * (self._fellows == 0)
            places = np.maximum(self._substitutes.sum(axis=1), 1)
            substitution = (1 - repeats) * (others * self._substitutes).sum(axis=1) / places
            said[respect] += SUBSTITUTION * substitution * ~self._bare
            habit[respect] = BARE_SUBSTITUTION * substitution * self._bare
        said[2] = COMPANY[1] * np.minimum(company, 1)  # Beside a kind, as for a second kind.
        odds = self._prior + self._summed(seen) + self._summed(said, most=1)
        return odds, self._summed(habit, most=1)

    def _contradicted(
        self, respect: int, rivals: Floats, own: Floats, separation: Floats
    ) -> Floats:
        """(uses,) Whether a rival's thing is as alike, and differs in the other respect.

        For a word of several things, a better and narrower word must also hold for both.
        """
        uses = np.maximum(np.bincount(self._word, minlength=self._count), 1)
        quality = np.bincount(self._word, separation, self._count) / uses
        lead = quality - np.maximum(quality[self._word, None], SLACK)
        better = own * sigmoid(SHARPNESS * lead) * (uses <= 1.5 * uses[self._word, None])
        vouched = np.minimum((self._given[self._thing] * better) @ self._given.T, 1)
        vouched[self._fellows == 0] = 1
        differs = 1 - self._alike[1 - respect]
        return np.asarray((rivals * self._as_alike[respect] * differs * vouched).max(axis=1))

    def _in_place_of_the_word(self, weights: Floats) -> Floats:
        """(uses, things) The weight, up to 1, of the thing's words that never go with the use's."""
        return np.asarray(np.minimum((self._apart * weights) @ self._given.T, 1)[self._word])

    def _summed(self, by_use: Floats, most: int = TELLING_THINGS) -> Floats:
        """(C, 3) from (3, uses). The words of a group that the tutor has made up count as one."""
        made_up = (self._hints != "") & ~np.isin(self._hints, SENSES)
        groups = np.unique(self._hints, return_inverse=True)[1]
        pools = np.where(made_up, self._count + groups, np.arange(self._count))
        size = pools.max() + 1
        uses = np.bincount(pools[self._word], minlength=size)
        sums = np.array([np.bincount(pools[self._word], row, size) for row in by_use])
        return np.asarray((sums / np.maximum(uses / most, 1)).T[pools])


def _coherence(alike: Floats, fellows: Floats) -> Floats:
    """The log likelihood ratio of having a like fellow. Among many, that is no surprise."""
    by_chance = np.clip(1 - (1 - COINCIDENT) ** fellows, COINCIDENT, COHERENT)
    ratio = alike * COHERENT / by_chance + (1 - alike) * (1 - COHERENT) / (1 - by_chance)
    return np.asarray(np.where(fellows > 0, np.log(ratio), 0))


def _separation(nearer: Floats, rivals: Floats, fellows: Floats) -> Floats:
    """The log likelihood ratio of so many rivals' things being nearer than the nearest fellow.

    By chance that number is beta-binomial. In the word's own respect it is geometric.
    """
    some = np.maximum(fellows, 1)
    ways = _log_gamma(rivals + 1) - _log_gamma(rivals - nearer + 1)
    by_chance = some * np.exp(
        ways + _log_gamma(rivals - nearer + some) - _log_gamma(rivals + some + 1)
    )
    first = np.maximum(FIRST_IN_LINE, (1 + some / (some + rivals)) / 2)
    by_meaning = first * (1 - first) ** nearer / (1 - (1 - first) ** (rivals + 1))
    ratio = LONE_LOOK + (1 - LONE_LOOK) * by_meaning / np.maximum(by_chance, 1e-12)
    return np.asarray(np.where(fellows > 0, np.log(ratio), 0))


def _substitutes(given: Mask) -> Mask:
    """(things, things) Whether their words are the same but for one."""
    words = given.astype(np.float32)
    unshared = words.sum(axis=1)[:, None] - words @ words.T
    return np.asarray((unshared == 1) & (unshared.T == 1))
