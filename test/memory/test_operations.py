"""Random runs of the memory's operations, against a plain list of lessons."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from pictures import view

from visual_memory_ros import VisualMemory, VisualMemoryError

NAMES = st.sampled_from(["mug", "box", "jar"])
CATEGORIES = st.sampled_from(["red", "blue", "cup", "toy", "size:big"])
picture = cache(view)


class Operations(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.path = Path(tempfile.mkdtemp()) / "m.db"
        self.memory = VisualMemory(self.path)
        self.lessons = []

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.path.parent)

    def labels(self):
        return {label for name, words in self.lessons for label in (name, *words)} - {None}

    def expect(self, allowed, operation, *arguments):
        if allowed:
            operation(*arguments)
        else:
            with pytest.raises(VisualMemoryError):
                operation(*arguments)

    @rule(what=st.integers(0, 4), name=st.none() | NAMES, words=st.sets(CATEGORIES, max_size=3))
    def teach(self, what, name, words):
        image, mask = picture(what)
        self.expect(name or words, self.memory.teach, image, name, sorted(words), mask)
        if name or words:
            self.lessons.append((name, words))

    @rule()
    def undo(self):
        self.expect(self.lessons, self.memory.undo)
        self.lessons = self.lessons[:-1]

    @rule(label=NAMES | CATEGORIES)
    def forget(self, label):
        self.expect(label in self.labels(), self.memory.forget, label.upper())
        rest = [(name, words - {label}) for name, words in self.lessons if name != label]
        self.lessons = [(name, words) for name, words in rest if name or words]

    @rule(pair=st.tuples(NAMES, NAMES) | st.tuples(CATEGORIES, CATEGORIES), merge=st.booleans())
    def rename(self, pair, merge):
        old, new = pair
        allowed = old in self.labels() and (merge or old == new or new not in self.labels())
        self.expect(allowed, self.memory.rename, old, new, merge)
        if allowed:
            self.lessons = [
                (new if name == old else name, {new if word == old else word for word in words})
                for name, words in self.lessons
            ]

    @rule(steps=st.integers(1, 6))
    def consolidate_partly(self, steps):
        for _ in range(steps):
            self.memory.long_term.step()

    @rule()
    def consolidate(self):
        self.memory.consolidate()
        assert self.memory.core.status().unlearnt_views == 0

    @rule()
    def reopen(self):
        self.memory.close()
        self.memory = VisualMemory(self.path)

    @invariant()
    def holds_and_answers_with_just_the_lessons(self):
        names = {name for name, _ in self.lessons} - {None}
        categories = self.labels() - names
        assert (set(self.memory.names), set(self.memory.categories)) == (names, categories)
        assert self.memory.core.status().lessons == len(self.lessons)
        answer = self.memory.recognize(*picture(0))
        assert answer.best_name in (names or {None})
        assert set(answer.category_scores) == categories
        assert all(0 <= score <= 1 for score in (answer.score, *answer.category_scores.values()))


TestOperations = Operations.TestCase
TestOperations.settings = settings(
    max_examples=20,
    stateful_step_count=25,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
