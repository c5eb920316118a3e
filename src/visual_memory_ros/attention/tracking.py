"""Keeps one track id for as long as one object is shown, and tells a swap by appearance.

An object that turns, or changes hands, looks in each frame much as in one of the last few. A frame
that doesn't is in doubt. If the next frames return to the track's looks, it was a bad mask; if they
agree with each other instead, the object was swapped, and a new track begins.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from visual_memory_ros.arrays import Floats, size_of
from visual_memory_ros.attention.appearance import (
    Appearance,
    Change,
    appearance_of,
    change_between,
    swap_odds,
)
from visual_memory_ros.attention.held.detection import Detection
from visual_memory_ros.attention.patch import Patch
from visual_memory_ros.camera.plausibility import is_grey

COVER = 1.0
"""Seconds for which a track outlives its object while a person is where that was."""
ABSENCE = 0.25
"""The same with nobody there."""
EMPTY_FRAMES = 3
"""So many with neither a held object nor its hand end its track, however little time they take."""
COMPARED = (1, 2, 4, 8)
"""How many key frames back those lie with which a new one is compared."""
KEY_VIEWS, KEY_VIEW_PERIOD = 24, 0.3
"""Older frames, so many seconds apart, that may still vouch for it."""
CONFIRMING_FRAMES = 3
ODDS_PER_SECOND = 3.0
"""What a swap's odds lose while the object is not seen, beyond a few dropped frames."""
DROPPED = 0.2
"""Seconds."""


class Assignment(NamedTuple):
    track_id: int
    in_doubt: bool


class _Sighting(NamedTuple):
    detection: Detection
    appearance: Appearance
    seconds: float
    step: Change | None
    """From the key frame before, unless that may have shown another object."""
    frames: int = 1
    """How many that step spans."""


@dataclass
class _Track:
    id: int
    gallery: deque[_Sighting]
    doubted: list[_Sighting] = field(default_factory=list)
    key_views: deque[_Sighting] = field(default_factory=lambda: deque(maxlen=KEY_VIEWS))
    empty_frames: int = 0
    frames: int = 1
    """Since the latest key frame."""
    was_hidden: bool = False
    excuse: float = 0.0
    """For the frames in doubt."""
    carried: _Sighting | None = None
    """The latest key frame's looks, at the place and time to which they have been carried."""

    @property
    def latest(self) -> _Sighting:
        return self.doubted[-1] if self.doubted else self.last_sure

    @property
    def last_sure(self) -> _Sighting:
        return self.carried or self.gallery[-1]

    def accept(self, views: list[_Sighting]) -> None:
        self.gallery.extend(views)
        self.carried, self.doubted, self.frames, self.was_hidden = None, [], 1, False

    def is_swap(self, jumps: list[Change]) -> bool:
        # Looks wander, so a step grows with the root of its length. With no gap that is fair,
        # since the jump is from a key frame too.
        power = 0.5 * self.was_hidden
        steps = [
            Change(*np.divide(view.step, view.frames**power))
            for view in (*list(self.gallery)[-2:], *self.doubted)
            if view.step
        ]
        unseen = self.doubted[0].seconds - self.last_sure.seconds
        allowance = ODDS_PER_SECOND * min(max(unseen - DROPPED, 0), COVER)
        return swap_odds(jumps, steps) > allowance + self.excuse


class Tracker:
    def __init__(self, first_id: int) -> None:
        self._next_id = first_id
        self._track: _Track | None = None

    @property
    def last(self) -> Detection | None:
        return self._track.latest.detection if self._track else None

    def end(self) -> None:
        self._track = None

    def miss(self, seconds: float, covered: bool) -> int:
        """A frame with no object. Gives the id of the track that is still kept, or 0."""
        if track := self._track:
            # In grey, furniture passes for a person, and the next object for the last.
            covered = covered and not is_grey(track.latest.detection.crop)
            track.was_hidden = True
            track.empty_frames += track.latest.detection.held and not covered
            overdue = seconds - track.latest.seconds > (COVER if covered else ABSENCE)
            if overdue or track.empty_frames >= EMPTY_FRAMES:
                self.end()
        return self._track.id if self._track else 0

    def carry(self, detection: Detection, seconds: float) -> Assignment:
        """A frame into which optical flow has followed the track's object."""
        assert self._track is not None
        self._track.frames += 1
        self._track.carried = self._track.last_sure._replace(detection=detection, seconds=seconds)
        return Assignment(self._track.id, in_doubt=False)

    def follow(
        self, detection: Detection, seconds: float, gains: Floats, excuse: float = 0.0
    ) -> Assignment:
        """A key frame, whose `excuse` for a change in its looks lowers the odds of a swap.

        `gains` undo recent steps of exposure and white balance.
        """
        look, track = appearance_of(detection, gains), self._track
        if track is None:
            return self._begin([_Sighting(detection, look, seconds, None)])
        track.empty_frames = 0
        earlier = [track.gallery[-back] for back in COMPARED if back <= len(track.gallery)]
        if not track.doubted:
            track.excuse = excuse
        jumps = [change_between(look, view.appearance) for view in earlier]
        step = change_between(look, track.doubted[-1].appearance) if track.doubted else None
        view = _Sighting(detection, look, seconds, step)
        track.doubted.append(view)
        older = (change_between(look, key.appearance) for key in reversed(track.key_views))
        if not (track.is_swap(jumps) and all(track.is_swap([one]) for one in older)):
            track.accept([view._replace(step=step or jumps[0], frames=1 if step else track.frames)])
            if not track.key_views or seconds - track.key_views[-1].seconds >= KEY_VIEW_PERIOD:
                track.key_views.append(view)
        elif len(track.doubted) < CONFIRMING_FRAMES:
            return Assignment(track.id, in_doubt=True)
        elif not _is_clear_swap(track, earlier) or _only_the_mask_changed(track, gains):
            track.accept(track.doubted)
        else:
            return self._begin(track.doubted)
        return Assignment(track.id, in_doubt=False)

    def _begin(self, views: list[_Sighting]) -> Assignment:
        self._track = _Track(self._next_id, deque(views, max(COMPARED)))
        self._next_id += 1
        return Assignment(self._track.id, in_doubt=False)


def _is_clear_swap(track: _Track, earlier: list[_Sighting]) -> bool:
    """By the frames in doubt taken together."""
    jumps = [
        change_between(new.appearance, old.appearance) for new in track.doubted for old in earlier
    ]
    return track.is_swap(jumps)


def _only_the_mask_changed(track: _Track, gains: Floats) -> bool:
    """Whether the mask gained or lost a part, while all that either mask covers looks as it did."""
    before, after = track.last_sure, track.doubted[0]
    for own, other in ((before, after), (after, before)):
        window, values = other.detection.thing.box, other.detection.thing.values
        moved = Patch(own.detection.thing.within(window, size_of(values)), window)
        shared = np.minimum(moved.values, values).sum()
        if not shared > 0.4 * min(moved.values.sum(), values.sum()):
            return False
        there = appearance_of(replace(other.detection, thing=moved), gains)
        if track.is_swap([change_between(own.appearance, there)]):
            return False
    return True
