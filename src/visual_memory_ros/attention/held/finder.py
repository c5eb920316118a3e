"""Follows a held object from key frame to key frame, and looks for a new one now and then.

Whether something is held is decided by the search, which sees the whole person. A close-up draws
a better outline, but would as readily draw that of a sleeve or a print. Each search adds to or
takes from a running sum, as in Page's CUSUM test: a sure sighting starts a track at once, a weak
one only if it recurs, and a long showing outlasts a few misses.
"""

import math

from visual_memory_ros.arrays import Box, Mask, Pixels, size_of
from visual_memory_ros.attention.held.detection import Detection, Detector
from visual_memory_ros.attention.key_frames.motion import has_stirred
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.patch import Patch, centre_of, enclosing, square_at
from visual_memory_ros.morphology import grow

SEARCH_PERIOD = 0.25
"""Seconds between searches while an object is followed."""
SURE_PERIOD, SURE_GAIN = 1.6, 0.3
"""The same after a search that added so much to the sum, as long as the close-ups are sure too."""
DOUBTFUL = 0.6
"""The certainty above which a search adds to the sum, and below which it takes from it."""
ENOUGH, ESTABLISHED, MOST = 0.35, 0.7, 3.0
"""The sums from which an object is taken up, from which it is no longer searched for in every
key frame, and at which the sum stops growing."""
VOUCHED_LOSS = 0.15
"""Of what a search takes from the sum, the share that it takes if a close-up sees the thing."""
FOUND = 0.7
"""The confidence from which a close-up shows a new object."""
KEPT = 0.45
"""The confidence from which it still shows the one that is followed."""
REMEMBERED = 1.0
"""Seconds for which a lost object is looked for where it was, and one in no hand is followed."""
RIVAL_LEAD = 2.0
"""Times by which the search must favour another object over the one that is followed."""


class HeldObjectFinder:
    def __init__(self, parameters: AttentionParameters) -> None:
        self._parameters = parameters
        self._last: Detection | None = None
        self._last_at = self._in_hand_at = self._searched_at = self._risen_at = -math.inf
        self._searched: Pixels | None = None
        self._sum = self._gain = 0.0
        self._extent = 0.0
        self.people: Patch | None = None
        """The probability of a person, from the latest search."""

    @property
    def is_undecided(self) -> bool:
        """Whether the next frame may bring the sum up to `ENOUGH`, though it shows nothing new."""
        return self._sum < ENOUGH and self._gain > 0

    def is_eager(self, seconds: float) -> bool:
        """Whether an object has just been lost, or may be about to come."""
        return seconds - max(self._last_at, self._risen_at) <= REMEMBERED

    def is_search_due(self, seconds: float) -> bool:
        if self._gain >= SURE_GAIN:
            return seconds - self._searched_at >= SURE_PERIOD
        return seconds - self._searched_at >= SEARCH_PERIOD or self._sum < ESTABLISHED

    def follow(self, detector: Detector, seconds: float, carried: Detection) -> Detection | None:
        """By a close-up alone, of the held object that optical flow has `carried` here."""
        found = self._close_up(detector, carried, [], seconds)
        if found and (found.confidence < FOUND or not found.has_hand):
            self._gain = min(self._gain, SURE_GAIN / 2)
        elif found and self._gain >= SURE_GAIN:  # The searches that are spared would have added.
            self._add(self._gain * (seconds - self._last_at) / SEARCH_PERIOD)
        return self._noted(found, carried, seconds)

    def find(
        self, detector: Detector, seconds: float, carried: Detection | None
    ) -> Detection | None:
        """By a search, unless nothing has changed since the last one."""
        last = self._last if seconds - self._last_at <= REMEMBERED else None
        last = carried if last and carried and carried.held else last
        overdue = seconds - self._searched_at >= SURE_PERIOD
        if last or self._gain > 0 or overdue or has_stirred(self._searched, detector.small):
            return self._noted(self._search(detector, last, not carried, seconds), last, seconds)
        return None

    def _noted(
        self, found: Detection | None, last: Detection | None, seconds: float
    ) -> Detection | None:
        if found:
            extent = max(found.bounds[2:])
            # Quick to grow, so that the object is never cut, and slow to shrink.
            self._extent = max(extent, 0.6 * self._extent + 0.4 * extent) if last else extent
            self._last, self._last_at = found, seconds
            if found.has_hand:
                self._in_hand_at = seconds
        elif self._sum == 0:
            self._last = None
        return found

    def search_soon(self) -> None:
        """Unless the last key frame had one: a close-up may go on drawing a thing that has gone."""
        if self._searched_at < self._last_at:
            self._searched_at -= SURE_PERIOD

    def is_beside_person(self, last: Detection) -> bool:
        """Whether the latest search saw a person at or beside the place of `last`."""
        people = self.people
        return people is not None and bool(people.within(last.thing.box, (16, 16)).mean() > 0.05)

    def foreground(self) -> Mask | None:
        """Where people and the held object were last seen, at the size of the search's image."""
        if self.people is None:
            return None
        mask = self.people.values > 0.5
        if self._last:
            mask |= self._last.thing.mask_within(self.people.box, size_of(mask))
        return grow(mask, 2).repeat(2, axis=0).repeat(2, axis=1)

    def _search(
        self, detector: Detector, last: Detection | None, vanished: bool, seconds: float
    ) -> Detection | None:
        """It has `vanished` if optical flow has lost it."""
        elapsed = seconds - self._searched_at
        self._searched_at, self._searched = seconds, detector.small
        self.people = Patch(detector.search.person, detector.whole)
        candidates = detector.candidates()
        gain = self._gain = max((one.certainty for one in candidates), default=0.0) - DOUBTFUL
        if not last and elapsed > REMEMBERED:
            self._sum = 0.0
        if gain > 0 and self._sum == 0:
            self._risen_at = seconds
        found = None
        if last and vanished and gain < 0 and not self.is_beside_person(last):
            self._sum = 0.0
        elif last and (self._sum + gain > 0 or self._sum >= ESTABLISHED):
            same = [one for one in candidates if _intersect(one.place.bounds(), last.bounds)][:1]
            found = self._close_up(detector, last, [one.place for one in same], seconds)
            if gain < 0 and self._sum >= ESTABLISHED:
                vouched = found and _is_seen_unaided(detector, last)
                gain *= min(elapsed / SEARCH_PERIOD, 1) * (VOUCHED_LOSS if vouched else 1)
            if found:
                least = RIVAL_LEAD * sum(one.mass for one in same)
                candidates = [one for one in candidates[:1] if one.mass > least]
        self._add(gain)
        for candidate in candidates[:2] if self._sum >= ENOUGH else []:
            if candidate.certainty > DOUBTFUL + (ENOUGH if found else 0):
                new = detector.look_at(candidate.place)
                if new.confidence >= FOUND and new.has_hand and self._is_in_range(new):
                    return new
        return found if self._sum > 0 else None

    def _close_up(
        self, detector: Detector, last: Detection, places: list[Patch], seconds: float
    ) -> Detection | None:
        bounds = enclosing(last.bounds, places[0].bounds()) if places else last.bounds
        side = max(*bounds[2:], self._extent)
        window = detector.window_for(square_at(centre_of(bounds), side, detector.whole[2:]))
        seen = detector.framed(window, [last.thing, *places])
        in_hand = seen.has_hand or seconds - self._in_hand_at <= REMEMBERED
        return seen if seen.confidence >= KEPT and in_hand and self._is_in_range(seen) else None

    def _is_in_range(self, detection: Detection) -> bool:
        """True also where the distance is unknown."""
        nearest, farthest = self._parameters.min_distance, self._parameters.max_distance
        return not (detection.distance < 0.8 * nearest or detection.distance > farthest)

    def _add(self, gain: float) -> None:
        self._sum = min(max(self._sum + gain, 0), MOST)


def _is_seen_unaided(detector: Detector, last: Detection) -> bool:
    """A thing may be too thin for the search. A close-up with no prior can still vouch for it."""
    close = detector.close_up(detector.window_for(last.bounds), [])
    return close.confidence >= FOUND and close.has_hand


def _intersect(one: Box, other: Box) -> bool:
    _, _, width, height = enclosing(one, other)
    return width < one[2] + other[2] and height < one[3] + other[3]
