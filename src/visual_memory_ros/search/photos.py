"""Photos to search, with the depth beside them, and pictures of what was found."""

import json
from collections.abc import Callable, Collection, Sequence
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.camera.errors import PhotoError
from visual_memory_ros.camera.photos import read_photo
from visual_memory_ros.caption import draw_caption
from visual_memory_ros.search.found import Found, words_for

DEPTH, PICTURE = ".depth.png", ".found.jpg"
"""How the names of depth images and of results end. Neither is searched."""
COLOURS = (90, 220, 90), (255, 200, 80), (40, 170, 255), (230, 140, 255), (80, 240, 240)


def read_scene(
    photo: Path, intrinsics: Sequence[float] | None, warn: Callable[[Exception], object]
) -> tuple[Pixels, Floats | None, Sequence[float] | None]:
    """The image at its own size, its depth in metres, and its intrinsics."""
    bgr, file = read_photo(photo, None)[0], photo.with_suffix(DEPTH)
    if not file.exists():
        return bgr, None, None
    millimetres = cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
    if millimetres is None or millimetres.dtype != np.uint16 or millimetres.ndim != 2:
        raise PhotoError(f"{file} is no depth image; save millimetres as a 16-bit grey PNG")
    facts = photo.with_suffix(".json")
    if not intrinsics and not facts.exists():
        warn(PhotoError(f'{file} is not used; give --intrinsics, or "k" in {facts.name}'))
        return bgr, None, None
    try:
        intrinsics = intrinsics or list(map(float, json.loads(facts.read_bytes())["k"]))
    except (ValueError, KeyError, TypeError) as error:
        raise PhotoError(f'{facts} needs "k": [fx, fy, cx, cy] in JSON ({error})') from error
    return bgr, millimetres / np.float32(1000), intrinsics


def write_picture(
    bgr: Pixels, things: Sequence[Found], folder: Path, stem: str, taken: Collection[Path]
) -> Path:
    """Photos of one name from several folders are numbered."""
    picture, line = bgr.copy(), max(2, bgr.shape[1] // 400)
    for number, thing in reversed(list(enumerate(things))):
        colour, (x, y, width, height) = COLOURS[number % len(COLOURS)], thing.box
        outlines, _ = cv2.findContours(
            thing.mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
        )
        cv2.drawContours(picture, outlines, -1, colour, line, cv2.LINE_AA)
        cv2.rectangle(picture, (x, y), (x + width - 1, y + height - 1), colour, line // 2)
        draw_caption(picture, f"{words_for(thing)} {thing.score:.2f}", (x, y), colour)
    files = (folder / f"{stem}{f'-{n}' * (n > 1)}{PICTURE}" for n in count(1))
    file = next(one for one in files if one not in taken)
    folder.mkdir(parents=True, exist_ok=True)
    file.write_bytes(cv2.imencode(".jpg", picture)[1].tobytes())
    return file
