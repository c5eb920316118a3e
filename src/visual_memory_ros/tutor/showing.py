"""One object from the moment it is held up until it leaves."""

from dataclasses import dataclass, field

from visual_memory_ros.memory.answer import Answer
from visual_memory_ros.memory.recall import Evidence
from visual_memory_ros.tutor.events import LabelEvent, Observation, Progress, RecognitionEvent
from visual_memory_ros.tutor.good_views import TOO_FEW, GoodViews

SECOND = 1_000_000_000
BUFFERED_VIEWS = 48
MAX_LESSON_VIEWS = 150
ENOUGH_VIEWS = 60
TURNED_VIEWS = 6
"""An object that is held still gives fewer."""
SETTLED_AFTER = 2 * SECOND
"""With no new view for this long, the tutor has turned the object enough."""
UNTURNED_AFTER = 5 * SECOND
"""The same for one that seems unturned, since a ball or a fixture never gives more views."""
_REMEMBERED_HYPOTHESES = 256


class SensoryBuffer:
    """A bounded, even sample of all the views that were added, and always the latest.

    When it is full it drops every other view, and from then on takes views half as often.
    """

    def __init__(self) -> None:
        self._kept: list[Observation] = []
        self._latest: list[Observation] = []
        self._stride = 1
        self._count = 0

    def add(self, observation: Observation) -> None:
        if len(self._kept) >= BUFFERED_VIEWS:
            self._kept, self._stride = self._kept[::2], self._stride * 2
        self._latest = [observation] if self._count % self._stride else []
        if not self._latest:
            self._kept.append(observation)
        self._count += 1

    def views(self) -> list[Observation]:
        return self._kept + self._latest

    def drop_until(self, stamp: int) -> None:
        self._kept = [view for view in self.views() if view.stamp > stamp]
        self._latest, self._stride, self._count = [], 1, 0


@dataclass
class OpenLesson:
    """A lesson that gathers the views of a showing. Times are those of `RecentShowings.now`."""

    id: int
    last_new_view: int
    views: int = 0
    new_views: int = 0
    good_views: int = 0
    stopped: bool = False
    ended: bool = False
    """It gathers no more views: it was stopped, its object left, or it is full."""
    recorded_as: LabelEvent | None = None
    """Set where a replay could not find the object by itself, and needs an event for each view."""
    unsaved: SensoryBuffer = field(default_factory=SensoryBuffer)

    def count(self, new_views: int, now: int) -> None:
        self.views += new_views
        self.new_views = new_views
        self.ended |= self.views >= MAX_LESSON_VIEWS
        if new_views:
            self.last_new_view = now

    def progress(self, now: int) -> Progress:
        too_few = self.good_views < TOO_FEW
        patience = SETTLED_AFTER if self.views >= TURNED_VIEWS else UNTURNED_AFTER
        enough = self.views >= ENOUGH_VIEWS or (
            now - self.last_new_view >= patience and not too_few
        )
        ended = self.ended and not self.unsaved.views()
        return Progress(
            self.id, self.views, self.new_views, enough, ended, self.good_views, too_few
        )


@dataclass
class Showing:
    """`first_seen` and `last_seen` are times of `RecentShowings.now`; `stamp` is the camera's."""

    track_id: int
    first_seen: int
    last_seen: int
    stamp: int
    has_colour: bool = True
    left: bool = False
    quality: GoodViews = field(default_factory=GoodViews)
    buffer: SensoryBuffer = field(default_factory=SensoryBuffer)
    """Of its good views."""
    doubted_since: int | None = None
    """Set while the latest frames may show another object."""
    evidence: Evidence = field(default_factory=Evidence)
    lesson: OpenLesson | None = None
    answer: Answer = field(default_factory=Answer)
    hypotheses: dict[tuple[str | None, tuple[str, ...]], int] = field(default_factory=dict)
    """Each thing that the robot said of this object, and its id."""
    _current_hypothesis: tuple[int, int] = (0, 0)
    """The current hypothesis, and since when."""
    _announced: RecognitionEvent | None = None

    def add(self, observation: Observation, now: int) -> None:
        self.has_colour, self.left = observation.has_colour, False
        if not observation.in_doubt:
            self.last_seen, self.stamp, self.doubted_since = now, observation.stamp, None
        elif self.doubted_since is None:
            self.doubted_since = now
        for view in self.quality.add(observation):
            self.buffer.add(view)
            if self.lesson and not self.lesson.ended:
                self.lesson.unsaved.add(view)
                self.lesson.good_views += 1

    @property
    def is_settled(self) -> bool:
        """Whether a label can be taken now, or at any rate no better later."""
        return self.left or (self.doubted_since is None and self.quality.good > 0)

    def hypothesise(self, answer: Answer, unused_id: int) -> int:
        """The answer's hypothesis id: `unused_id`, unless this showing had the same one before."""
        self.answer = answer
        said = (answer.name, tuple(answer.categories))
        self.hypotheses[said] = hypothesis_id = self.hypotheses.pop(said, unused_id)
        if len(self.hypotheses) > _REMEMBERED_HYPOTHESES:
            del self.hypotheses[next(iter(self.hypotheses))]
        if hypothesis_id != self._current_hypothesis[0]:
            self._current_hypothesis = hypothesis_id, self.last_seen
        return hypothesis_id

    def hypothesis_of(self, answer: Answer) -> int:
        """0 unless this showing has had that answer."""
        return self.hypotheses.get((answer.name, tuple(answer.categories)), 0)

    def announce(self, steady_after: int) -> list[RecognitionEvent]:
        """An event, if a hypothesis not yet announced has held for `steady_after` nanoseconds."""
        hypothesis_id, since = self._current_hypothesis
        is_news = not self._announced or self._announced.hypothesis_id != hypothesis_id
        if not is_news or self.last_seen - since < steady_after:
            return []
        self._announced = RecognitionEvent(
            "changed" if self._announced else "appeared", self.track_id, hypothesis_id, self.answer
        )
        return [self._announced]

    def leave(self) -> list[RecognitionEvent]:
        self.left = True
        if self.lesson:
            self.lesson.ended = True
        last, self._announced = self._announced, None
        if last is None:
            return []
        return [RecognitionEvent("left", self.track_id, last.hypothesis_id, last.answer)]
