"""A memory of a thousand objects and fifty categories, against one of ten."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

import click
import numpy as np
from tqdm import trange

from benchmarks.table import Row, one_core, print_rows
from visual_memory_ros import VisualMemory
from visual_memory_ros.arrays import Mask, Pixels
from visual_memory_ros.simulation.portrait import portrait
from visual_memory_ros.simulation.things import Pose, solid

FIRST_SEED = 3_000_000
"""Past the objects that anything was trained or tuned on."""
VIEWS = 12
CATEGORIES = 50
TIMED = 5


def views(number: int, turns: np.ndarray, seed: int) -> list[tuple[Pixels, Mask]]:
    rng, thing = np.random.default_rng([number, seed]), solid(FIRST_SEED + number)
    return [portrait(thing, rng, pose=Pose(turn, *rng.uniform(-0.3, 0.3, 2))) for turn in turns]


def seconds(action: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    action(*arguments)
    return perf_counter() - start


class Tutor:
    """Gives each object a name, its kind, and one of the made-up brands that fill up the fifty."""

    def __init__(self, memory: VisualMemory) -> None:
        self.memory = memory

    def teach(self, number: int, *extra: str) -> float:
        images, masks = zip(*views(number, np.arange(VIEWS) * 2 * np.pi / VIEWS, 0), strict=True)
        kind = solid(FIRST_SEED + number).name.split()[0]
        brand = [f"brand:{number - 20}"] if 20 <= number < 20 + CATEGORIES - 10 else []
        return seconds(self.memory.teach, images, f"object {number}", [kind, *brand, *extra], masks)

    def teach_and_consolidate(self, numbers: range) -> tuple[float, float]:
        """The medians of the two times, over a few objects."""
        times = [(self.teach(number), seconds(self.memory.consolidate)) for number in numbers]
        return median(taught for taught, _ in times), median(learnt for _, learnt in times)


def questions(numbers: range) -> list[tuple[Pixels, Mask]]:
    rng = np.random.default_rng(0)
    return [views(number, rng.uniform(0, 2 * np.pi, 1), 1)[0] for number in numbers]


def opening_seconds(path: Path) -> float:
    script = (
        "import sys, time, numpy; start = time.perf_counter();"
        "from visual_memory_ros import VisualMemory;"
        "VisualMemory(sys.argv[1]).recognize(numpy.full((99, 99, 3), 99, 'u1'));"
        "print(time.perf_counter() - start)"
    )
    return float(subprocess.check_output([sys.executable, "-c", script, path]))


def measure(folder: Path, objects: int = 1000) -> Iterator[Row]:
    path = folder / "large.db"
    with VisualMemory(path) as memory, VisualMemory() as small:
        tutor = Tutor(memory)
        tutor.teach_and_consolidate(range(7))
        early = tutor.teach_and_consolidate(range(7, 7 + TIMED))
        for number in range(10):
            Tutor(small).teach(number)
        small.consolidate()
        for number in trange(7 + TIMED, objects - TIMED, desc="teaching", disable=None):
            tutor.teach(number)
            if number % 100 == 99:
                memory.consolidate()
        memory.consolidate()
        late = tutor.teach_and_consolidate(range(objects - TIMED, objects))

        asked = questions(range(objects))
        times = np.array(
            [[seconds(each.recognize, *view) for each in (small, memory)] for view in asked]
        )
        few, many = np.median(times, axis=0) * 1000
        known = f"{objects:,} objects, {len(memory.categories)} categories"
        yield (
            f"`recognize`: 10 objects; {known}",
            f"{few:.1f} ms; {many:.1f} ms ({many / few:.2f}x)",
        )
        answers = [memory.recognize(*view) for view in asked]
        strangers = [memory.recognize(*view) for view in questions(range(objects, objects + 200))]
        right = np.mean(
            [
                [a.best_name == f"object {n}", a.name == f"object {n}"]
                for n, a in enumerate(answers)
            ],
            axis=0,
        )
        named = np.mean([answer.name is not None for answer in strangers])
        yield (
            "Of single new views: `best_name` right; `name` right; strangers named",
            f"{right[0]:.1%}; {right[1]:.1%}; {named:.1%}",
        )
        for what, first, last in zip(("`teach`", "`consolidate`"), early, late, strict=True):
            yield (
                f"{what} of {VIEWS} views: the 10th object; the {objects:,}th",
                f"{first * 1000:.0f} ms; {last * 1000:.0f} ms ({last / first:.2f}x)",
            )
        tutor.teach(objects, "new kind")
        yield "Consolidating a new category among them", f"{seconds(memory.consolidate):.1f} s"
        yield (
            "`undo` there; consolidating after it",
            f"{seconds(memory.undo):.2f} s; {seconds(memory.consolidate):.1f} s",
        )
    yield "The file, for each object", f"{path.stat().st_size / objects / 1000:.0f} kB"
    yield "From `import` to the first answer of that file", f"{opening_seconds(path):.2f} s"


@click.command(help=__doc__)
@click.option("--objects", default=1000, show_default=True, type=click.IntRange(100))
def main(objects: int) -> None:
    with tempfile.TemporaryDirectory() as folder, one_core():
        print_rows(measure(Path(folder), objects))


if __name__ == "__main__":
    main()
