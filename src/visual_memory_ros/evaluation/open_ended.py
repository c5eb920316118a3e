"""A simulated teacher who adds a name whenever the learner has mastered those it has."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

from visual_memory_ros.evaluation.coil100.dataset import by_object
from visual_memory_ros.evaluation.errors import EvaluationError
from visual_memory_ros.evaluation.photos import photos_by_name, recognize_photo, teach_photos
from visual_memory_ros.visual_memory import VisualMemory

PASS_MARK = 2 / 3
FIRST_PHOTOS = 3
"""A new name is taught from this many photos, but one is always left to ask about."""
WINDOW_ROUNDS = 3
"""Accuracy is over this many rounds of questions, and never from before the newest name."""
PATIENCE = 100
"""The teacher gives up after this many questions, or a whole window if that is longer."""


@dataclass(frozen=True)
class Pupil:
    teach: Callable[[str, Sequence[Path]], None]
    consolidate: Callable[[], None]
    best_name: Callable[[Path], str | None]


class Teacher:
    """Asks about each name in turn, only with photos that it has never taught."""

    def __init__(self, photos: Mapping[str, Sequence[Path]], pupil: Pupil, seed: int) -> None:
        rng = np.random.default_rng(seed)
        names = list(photos)
        self._untaught = {
            name: deque(photos[name][row] for row in rng.permutation(len(photos[name])))
            for name in (names[row] for row in rng.permutation(len(names)))
        }
        self._pupil = pupil
        self._introduced: list[str] = []
        self._questions = 0
        self._corrections = 0

    def run(self) -> dict[str, Any]:
        history = []
        ending = "all names learnt"
        for name in tqdm(self._untaught, "names", unit="name", disable=None):
            self._introduce(name)
            accuracy = self._examine()
            if accuracy <= PASS_MARK:
                ending = "accuracy stayed at or below two thirds"
                break
            history.append({"name": name, **self._counts(), "accuracy": round(100 * accuracy, 2)})
        return {
            "names_offered": len(self._untaught),
            "names_learnt": len(history),
            **self._counts(),
            "ending": ending,
            "history": history,
        }

    def _counts(self) -> dict[str, int]:
        return {"questions": self._questions, "corrections": self._corrections}

    def _introduce(self, name: str) -> None:
        photos = self._untaught[name]
        count = min(FIRST_PHOTOS, len(photos) - 1)
        self._pupil.teach(name, [photos.popleft() for _ in range(count)])
        self._pupil.consolidate()
        self._introduced.append(name)

    def _examine(self) -> float:
        """Asks until the pupil passes, after at least one whole round, or patience ends."""
        count = len(self._introduced)
        window: deque[bool] = deque(maxlen=WINDOW_ROUNDS * count)
        limit = max(PATIENCE, WINDOW_ROUNDS * count)
        for asked, name in zip(range(1, limit + 1), cycle(self._introduced)):
            window.append(self._ask(name))
            if asked >= count and sum(window) / len(window) > PASS_MARK:
                break
        return sum(window) / len(window)

    def _ask(self, name: str) -> bool:
        photos = self._untaught[name]
        self._questions += 1
        is_right = self._pupil.best_name(photos[0]) == name
        if is_right or len(photos) == 1:
            photos.rotate(-1)
        else:
            self._pupil.teach(name, [photos.popleft()])
            self._corrections += 1
        return is_right


def evaluate_open_ended(folder: Path, profile: str, seed: int) -> dict[str, Any]:
    photos = photos_by_name(folder)
    if len(photos) < 2:
        photos = {f"obj{key}": list(views.values()) for key, views in by_object(folder).items()}
    if len(photos) < 2:
        raise EvaluationError(f"{folder} holds one name; give it a folder of photos for each name")
    for name, paths in photos.items():
        if len(paths) < 2:
            raise EvaluationError(f"{name!r} has one photo; add another, to ask about")
    with VisualMemory(profile=profile) as memory:
        pupil = Pupil(
            teach=lambda name, paths: teach_photos(memory, name, paths),
            consolidate=memory.consolidate,
            best_name=lambda path: recognize_photo(memory, path).best_name,
        )
        return {"profile": profile, "seed": seed, **Teacher(photos, pupil, seed).run()}


def summary_lines(results: Mapping[str, Any]) -> list[str]:
    return [
        f"{results['names_learnt']} of {results['names_offered']} names learnt",
        f"{results['corrections']} corrections in {results['questions']} questions",
        f"ended: {results['ending']}",
    ]


def figures(results: Mapping[str, Any]) -> dict[str, Figure]:
    history = results["history"]
    learnt = np.arange(1, len(history) + 1)
    figure = Figure((7, 6), layout="constrained")
    upper, lower = figure.add_subplot(2, 1, 1), figure.add_subplot(2, 1, 2)
    upper.plot(learnt, [entry["accuracy"] for entry in history], ".-")
    upper.axhline(100 * PASS_MARK, color="grey", linestyle="--")
    upper.set(ylabel="accuracy at the pass (%)", ylim=(60, 102))
    lower.plot(learnt, [entry["corrections"] for entry in history], ".-")
    lower.set(xlabel="names learnt", ylabel="corrections so far")
    for axes in (upper, lower):
        axes.locator_params(integer=True)
        axes.grid(alpha=0.3)
    return {"open_ended": figure}
