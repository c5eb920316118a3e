"""Each command as a whole process, and each call of the Python class, on one core: on small inputs
and on large ones."""

import shutil
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import click
import cv2
import numpy as np
from tqdm import trange

from benchmarks.recordings import solid_objects
from benchmarks.scale import seconds, views
from benchmarks.table import Row, one_core, print_rows, product_seconds
from visual_memory_ros import VisualMemory
from visual_memory_ros.arrays import Pixels
from visual_memory_ros.segregation import segregate
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.simulator import Simulator
from visual_memory_ros.tutor.photo_lessons import views_to_teach

PHOTOS_OF_EACH = 10
MOST_PHOTOS = 300
VGA, HD, TWELVE_MP = (640, 480), (1920, 1080), (4000, 3000)
VIDEO_RATE = 30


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
    export = folder / f"export of {memory.name}"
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
    large = cv2.resize(image, TWELVE_MP)
    large_mask = cv2.resize(mask.view(np.uint8), TWELVE_MP) > 0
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


def held_frames(count: int = 2 * VIDEO_RATE) -> list[Pixels]:
    """A simulated thing that is turned in a hand."""
    step = solid_objects(None, "report", np.random.default_rng(1), 1, 1)[0]
    simulator = Simulator(Head.ideal(), 0)
    return [simulator.rgbd(step.showing.at(frame / VIDEO_RATE))[0] for frame in range(count)]


def videos(folder: Path, frames: list[Pixels]) -> Iterator[Row]:
    for length, size in ((2, VGA), (15, HD)):
        video = folder / f"video {length}" / "thing" / "turned.mp4"
        video.parent.mkdir(parents=True)
        writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"mp4v"), VIDEO_RATE, size)
        scaled = [cv2.resize(frame, size) for frame in frames]
        for frame in islice(cycle(scaled + scaled[::-1]), length * VIDEO_RATE):
            writer.write(frame)
        writer.release()
        whole = product_seconds("teach", video.parents[1], "--memory", video.with_suffix(".db"))
        yield (
            f"A video of {length} s at {size[0]}x{size[1]}: `teach`; its views alone, in Python",
            f"{whole:.1f} s; {seconds(views_to_teach, video):.1f} s",
        )


def finding(memory: Path, folder: Path, frame: Pixels) -> Iterator[Row]:
    with VisualMemory.copy_of(memory) as known:
        known.find(frame)
        for size in (VGA, TWELVE_MP):
            image, photo = cv2.resize(frame, size), folder / "scene.jpg"
            cv2.imwrite(str(photo), image)
            whole = product_seconds("find", photo, "--memory", memory)
            call = min(seconds(known.find, image) for _ in range(2))
            yield (
                f"`find` there in {size[0]}x{size[1]}: the command; the call",
                f"{whole:.1f} s; {1000 * call:.0f} ms",
            )


def correcting(memory: Path, folder: Path) -> Iterator[Row]:
    """The command for a correction is `teach`, with a `lesson.json`."""
    lesson, copy = folder / f"correction of {memory.stem}" / "Donald", folder / "corrected.db"
    lesson.mkdir(parents=True)
    (lesson / "lesson.json").write_text('{"not_name": "object 0"}')
    images = [cv2.resize(image, VGA) for image, _ in views(0, np.arange(4), 3)]
    for number, image in enumerate(images):
        cv2.imwrite(str(lesson / f"{number}.jpg"), image)
    whole = product_seconds("teach", lesson.parent, "--memory", shutil.copy(memory, copy))
    with VisualMemory(shutil.copy(memory, copy)) as known:
        said = seconds(lambda: known.teach(images, "Donald", not_name="object 0"))
        learnt = seconds(known.consolidate)
    yield (
        "A correction from 4 photos there: the command; the call; consolidating",
        f"{whole:.1f} s; {1000 * said:.0f} ms; {learnt:.1f} s",
    )


def importing(memory: Path, folder: Path) -> Iterator[Row]:
    """Into a memory with a lesson of its own, since an empty one just becomes a copy."""
    own, copy = folder / f"own {memory.name}", folder / "merged.db"
    with VisualMemory(own) as known:
        known.teach(views(10_000, np.zeros(1), 2)[0][0], "own")
    whole = product_seconds("memory", "import", memory, "--memory", shutil.copy(own, copy))
    with VisualMemory(own) as known:
        call = seconds(known.learn_from, memory)
    yield (
        "Importing all of it into another: the command, which consolidates; the call",
        f"{whole:.1f} s; {1000 * call:.0f} ms",
    )


def measure(
    folder: Path, most_photos: int = MOST_PHOTOS, large: Path | None = None
) -> Iterator[Row]:
    helps = [min(product_seconds(*words, "--help") for _ in range(3)) for words in ([], ["replay"])]
    yield "`--help`; `replay --help`", f"{helps[0]:.2f} s; {helps[1]:.2f} s"
    yield from twelve_megapixels()
    frames = held_frames()
    yield from videos(folder, frames)
    yield from photos(folder, 8, TWELVE_MP)
    for count in (20, most_photos):
        yield from photos(folder, count, VGA)
        yield from with_memory(folder / f"{count} {VGA[0]}.db", folder, frames[0])
    if large:
        with VisualMemory.copy_of(large) as known:
            yield "The memory given", f"{len(known.names):,} names"
        yield from with_memory(Path(shutil.copy(large, folder / "given.db")), folder, frames[0])


def with_memory(memory: Path, folder: Path, frame: Pixels) -> Iterator[Row]:
    yield from finding(memory, folder, frame)
    yield from correcting(memory, folder)
    yield from importing(memory, folder)
    yield from memory_commands(memory, folder)


@click.command(help=__doc__)
@click.option("--photos", "most", default=MOST_PHOTOS, show_default=True, type=click.IntRange(100))
@click.option(
    "--memory",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Also time the commands on this file, which `benchmarks.scale --keep` has made. That"
    " takes minutes more.",
)
def main(most: int, memory: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder, one_core():
        print_rows(measure(Path(folder), most, memory))


if __name__ == "__main__":
    main()
