"""`visual-memory find`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from visual_memory_ros.cli.table_lines import tab_separated, word_list
from visual_memory_ros.cli.terminal import complain, printable, say
from visual_memory_ros.garbage_collection import reduce_garbage_collection

if TYPE_CHECKING:
    from visual_memory_ros.search.found import Found

PATH = click.Path(path_type=Path)
_JSON_FIELDS = "name", "score", "categories", "box", "position", "size", "orientation"


@click.command()
@click.argument("images", metavar="IMAGE...", type=PATH, nargs=-1, required=True)
@click.option("--memory", type=PATH, required=True, help="The memory file, which is not changed.")
@click.option("--label", metavar="TEXT", help='Only this name, or these categories, as "red cup".')
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each image.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for a picture of what was found in each image, NAME.found.jpg.",
)
@click.option(
    "--intrinsics",
    type=float,
    nargs=4,
    metavar="FX FY CX CY",
    help='For depth.  [default: "k" in NAME.json]',
)
def command(
    images: tuple[Path, ...],
    memory: Path,
    label: str | None,
    as_json: bool,
    out: Path | None,
    intrinsics: tuple[float, ...] | None,
) -> None:
    """Find the taught things in photos, or in all the photos in folders.

    Prints a line for each thing: the file, its name, the score, its categories, its box (x, y,
    width, height) and its centre in metres, parted by tabs. The centre needs NAME.depth.png beside
    the photo, in millimetres. A photo that cannot be read is named and left out, and the exit
    status is then 1.
    """
    reduce_garbage_collection()
    from visual_memory_ros.memory.sighting import wanted_labels
    from visual_memory_ros.search.photos import DEPTH, PICTURE, read_scene, write_picture
    from visual_memory_ros.tutor.photo_lessons import each_usable, photos_among
    from visual_memory_ros.visual_memory import VisualMemory

    photos = photos_among(
        images, lambda line: say(f"Warning: {printable(line)}", True), (DEPTH, PICTURE)
    )
    searched = 0
    pictures: set[Path] = set()

    def found_in(photo: Path) -> list["Found"]:
        bgr, depth, lens = read_scene(photo, intrinsics, complain)
        things = known.find(bgr, label, depth, lens)
        if out:
            pictures.add(write_picture(bgr, things, out, photo.stem, pictures))
        return things

    with VisualMemory.copy_of(memory) as known:
        wanted_labels(known.core.recall().catalogue, [] if label is None else [label])
        for photo, things in each_usable(photos, found_in, complain, lambda: None):
            searched += 1
            if as_json:
                rows = [{field: getattr(one, field) for field in _JSON_FIELDS} for one in things]
                say(json.dumps({"image": str(photo), "found": rows}))
            else:
                lines = [_line(photo, one) for one in things]
                say("\n".join(lines) or tab_separated(printable(str(photo)), "", "not here"))
    if searched < len(photos):
        raise SystemExit(1)


def _line(photo: Path, found: "Found") -> str:
    texts = found.name or "", f"{found.score:.2f}", word_list(found.categories)
    centre = [f"{metres:.3f}" for metres in found.position] if found.position else [""] * 3
    return "\t".join([tab_separated(printable(str(photo)), *texts), *map(str, found.box), *centre])
