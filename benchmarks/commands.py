"""Each command as a whole process on one core, on small inputs and on very large ones."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
from tqdm import trange

from benchmarks.scale import seconds, views
from benchmarks.table import Row, one_core, print_rows, product_seconds
from visual_memory_ros import VisualMemory
from visual_memory_ros.segregation import segregate

PHOTOS_OF_EACH = 50


def write_photos(folder: Path, objects: int, each: int, size: tuple[int, int]) -> list[Path]:
    paths, rng = [], np.random.default_rng(0)
    for number in trange(objects, desc="writing photos", leave=False, disable=None):
        (folder / f"object {number}").mkdir(parents=True)
        for shot, (image, _) in enumerate(views(number, rng.uniform(0, 2 * np.pi, each), 2)):
            paths.append(folder / f"object {number}" / f"{shot}.jpg")
            cv2.imwrite(str(paths[-1]), cv2.resize(image, size))
    return paths


def photos(folder: Path, count: int, size: tuple[int, int]) -> Iterator[Row]:
    what = f"{count:,} photos of {size[0]}x{size[1]}"
    objects = max(4, count // PHOTOS_OF_EACH)
    paths = write_photos(folder / what, objects, count // objects, size)
    memory = ("--memory", folder / f"{count} {size[0]}.db")
    yield f"`teach`, {what}", f"{product_seconds('teach', folder / what, *memory):.1f} s"
    one, all_ = (product_seconds("recognize", *some, *memory) for some in (paths[:1], paths))
    yield "`recognize`: one of them; all", f"{one:.1f} s; {all_:.1f} s"


def memory_commands(memory: Path, folder: Path) -> Iterator[Row]:
    export = folder / "export.db"
    commands = [
        ("list",),
        ("show", "object 1"),
        ("export", export),
        ("rename", "object 1", "first"),
        ("forget", "object 2"),
        ("undo",),
        ("import", export),
    ]
    times = [(c[0], product_seconds("memory", *c, "--memory", memory)) for c in commands]
    yield "`memory` there", ", ".join(f"`{name}` {taken:.1f} s" for name, taken in times)


def twelve_megapixels() -> Iterator[Row]:
    [(image, mask)] = views(0, np.zeros(1), 2)
    large = cv2.resize(image, (4000, 3000))
    large_mask = cv2.resize(mask.view(np.uint8), (4000, 3000)) > 0
    with VisualMemory() as memory:
        calls = {
            "`teach`": lambda bgr, mask: memory.teach(bgr, "a", mask=mask),
            "`recognize`": memory.recognize,
            "`segregate`": segregate,
        }
        for name, call in calls.items():
            small, big = (
                1000 * min(seconds(call, *view) for _ in range(5))
                for view in ((image, mask), (large, large_mask))
            )
            yield f"Python's {name} with a mask: 144 px; 12 MP", f"{small:.0f} ms; {big:.0f} ms"


def measure(folder: Path, most_photos: int = 10_000) -> Iterator[Row]:
    helps = [min(product_seconds(*words, "--help") for _ in range(3)) for words in ([], ["replay"])]
    yield "`--help`; `replay --help`", f"{helps[0]:.2f} s; {helps[1]:.2f} s"
    yield from twelve_megapixels()
    yield from photos(folder, 20, (640, 480))
    yield from photos(folder, 20, (4000, 3000))
    yield from photos(folder, most_photos, (640, 480))
    yield from memory_commands(folder / f"{most_photos} 640.db", folder)


@click.command(help=__doc__)
@click.option("--photos", "most", default=10_000, show_default=True, type=click.IntRange(100))
def main(most: int) -> None:
    with tempfile.TemporaryDirectory() as folder, one_core():
        print_rows(measure(Path(folder), most))


if __name__ == "__main__":
    main()
