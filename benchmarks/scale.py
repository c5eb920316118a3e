"""A memory of a thousand objects and fifty categories, against one of ten."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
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
FEW = 10
TIMED = 9
QUESTIONS = 500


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

    def teach_and_consolidate(self, number: int) -> tuple[float, float]:
        return self.teach(number), seconds(self.memory.consolidate)


def build(path: Path, objects: int) -> None:
    """Taught at one go, as `visual-memory teach` does it."""
    with VisualMemory() as memory:
        for number in trange(objects, desc="teaching", leave=False, disable=None):
            Tutor(memory).teach(number)
        memory.consolidate()
        memory.save(path)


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


def measure(folder: Path, objects: int = 1000, kept: Path | None = None) -> Iterator[Row]:
    path, built = folder / "large.db", objects - TIMED - 1
    if not (kept := kept or folder / "built.db").exists():
        build(kept, built)
    with VisualMemory(shutil.copy(kept, path)) as memory, VisualMemory(folder / "s.db") as small:
        if len(memory.names) != built:
            raise click.UsageError(f"{kept} was built for another number of objects; delete it")
        tutor = Tutor(memory)
        opened = tutor.teach_and_consolidate(built)[1]
        before = FEW - TIMED // 2 - 1
        for number in range(before):
            Tutor(small).teach_and_consolidate(number)
        lessons = np.array(
            [
                (
                    Tutor(small).teach_and_consolidate(before + turn),
                    tutor.teach_and_consolidate(built + 1 + turn),
                )
                for turn in range(TIMED)
            ]
        )
        for what, times in zip(("`teach`", "`consolidate`"), 1000 * lessons.T, strict=True):
            (few, many), slowest = np.median(times, axis=1), times.max(axis=1)
            yield (
                f"{what} of {VIEWS} views: about the {FEW}th object; the {objects:,}th",
                f"{few:.0f} ms; {many:.0f} ms ({many / few:.2f}x)."
                " The slowest of {}: {:.0f} ms; {:.0f} ms".format(TIMED, *slowest),
            )
        yield "The first `consolidate` after opening it", f"{opened:.1f} s"

        numbers = range(0, objects, max(1, objects // QUESTIONS))
        asked = questions(numbers)
        times = np.array(
            [[seconds(each.recognize, *view) for each in (small, memory)] for view in asked[::5]]
        )
        few, many = np.median(times, axis=0) * 1000
        known = f"{objects:,} objects, {len(memory.categories)} categories"
        yield (
            f"`recognize`: {len(small.names)} objects; {known}",
            f"{few:.1f} ms; {many:.1f} ms ({many / few:.2f}x)",
        )
        answers = [memory.recognize(*view) for view in asked]
        strangers = [memory.recognize(*view) for view in questions(range(objects, objects + 200))]
        right = np.mean(
            [
                [a.best_name == f"object {n}", a.name == f"object {n}"]
                for n, a in zip(numbers, answers, strict=True)
            ],
            axis=0,
        )
        named = np.mean([answer.name is not None for answer in strangers])
        yield (
            "Of single new views: `best_name` right; `name` right; strangers named",
            f"{right[0]:.1%}; {right[1]:.1%}; {named:.1%}",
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
@click.option(
    "--keep",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file for the large memory, whose building takes most of the time. It is used again.",
)
def main(objects: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder, one_core():
        print_rows(measure(Path(folder), objects, keep))


if __name__ == "__main__":
    main()
