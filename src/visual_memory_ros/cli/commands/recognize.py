"""`visual-memory recognize`."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from visual_memory_ros.cli.table_lines import tab_separated, word_list
from visual_memory_ros.cli.terminal import complain, printable, say
from visual_memory_ros.garbage_collection import reduce_garbage_collection
from visual_memory_ros.memory.answer import Answer

PATH = click.Path(path_type=Path)


@click.command()
@click.argument("images", metavar="IMAGE...", type=PATH, nargs=-1, required=True)
@click.option("--memory", type=PATH, required=True, help="The memory file, which is not changed.")
@click.option("--json", "as_json", is_flag=True, help="Print each whole answer as a line of JSON.")
def command(images: tuple[Path, ...], memory: Path, as_json: bool) -> None:
    """Name photos, or all the photos in folders.

    Prints the file, its name, the score and its categories, parted by tabs. A photo that cannot be
    read is named and left out, and the exit status is then 1.
    """
    reduce_garbage_collection()
    from tqdm import tqdm

    from visual_memory_ros.tutor.photo_lessons import each_usable, photo_answer, photos_among
    from visual_memory_ros.visual_memory import VisualMemory

    photos = photos_among(images, lambda line: say(f"Warning: {printable(line)}", True))
    answered = 0
    with (
        VisualMemory.copy_of(memory) as known,
        tqdm(desc="recognising", total=len(photos), unit="photo", leave=False, disable=None) as bar,
    ):
        answer_for = partial(photo_answer, recognize=known.recognize)
        for photo, answer in each_usable(photos, answer_for, complain, bar.update):
            say(
                json.dumps({"image": str(photo), **asdict(answer)})
                if as_json
                else _line(photo, answer)
            )
            answered += 1
    if answered < len(photos):
        raise SystemExit(1)


def _line(photo: Path, answer: Answer) -> str:
    unknown = f"unknown (closest: {answer.best_name})" if answer.best_name else "unknown"
    name, words = answer.name or unknown, word_list(answer.categories)
    return tab_separated(printable(str(photo)), name, f"{answer.score:.2f}", words)
