"""Folders of photos and videos as lessons."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from visual_memory_ros.arrays import Mask, Pixels
from visual_memory_ros.camera.calibration import Warn
from visual_memory_ros.camera.capture import VIDEO_SUFFIXES
from visual_memory_ros.camera.errors import PhotoError
from visual_memory_ros.camera.photos import labelled_photos, list_photos, read_photo
from visual_memory_ros.camera.video import is_video
from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.memory.answer import Answer
from visual_memory_ros.memory.errors import RefusalError
from visual_memory_ros.memory.labels.lessons import Labels, Sample, check_category_count
from visual_memory_ros.memory.labels.spelling import label_key
from visual_memory_ros.memory.memory import Memory
from visual_memory_ros.segregation.photo import EmptyHandError, held_object
from visual_memory_ros.tutor.photo_export import LESSON_FILE, read_lesson_file
from visual_memory_ros.tutor.video_lessons import video_views

MaskedImage = tuple[Pixels, Mask | None]
Result = TypeVar("Result")

BATCH = 500
"""Photos of one lesson that are held at a time."""


@dataclass(frozen=True)
class PhotoLesson:
    labels: Labels
    photos: list[Path]
    aliases: Sequence[tuple[str, str]] = ()
    """Each a label, and a second text for it."""


def lessons_in(folder: Path, as_categories: bool, warn: Warn = lambda _: None) -> list[PhotoLesson]:
    """A lesson is one object: all of a name's photos, or each folder within a category's.

    A folder with a `lesson.json` is a lesson of its own, with the labels that this adds.
    """
    lessons = []
    for label, photos in labelled_photos(folder, VIDEO_SUFFIXES, warn).items():
        try:
            labels = (Labels(categories=(label,)) if as_categories else Labels(label)).cleaned()
        except RefusalError as error:
            raise PhotoError(f"a folder in {folder} must be renamed: {error}") from error
        objects: dict[Path | None, list[Path]] = defaultdict(list)
        for photo in photos:
            is_apart = as_categories or photo.with_name(LESSON_FILE).exists()
            objects[photo.parent if is_apart else None].append(photo)
        for place, views in objects.items():
            if place and (place / LESSON_FILE).exists():
                whole, aliases = read_lesson_file(place / LESSON_FILE, labels)
                lessons.append(PhotoLesson(whole, views, aliases))
            else:
                lessons.append(PhotoLesson(labels, views))
    check_categories(lessons)
    return lessons


def check_categories(lessons: Iterable[PhotoLesson], memory: Memory | None = None) -> None:
    """Before any photo is read, so that a memory is not left with only the first folders."""
    words = {word for lesson in lessons for word in lesson.labels.categories}
    known = set(map(label_key, memory.categories)) if memory else set()
    if new := {label_key(memory.spelling(word) if memory else word) for word in words} - known:
        check_category_count(len(known | new))


def photos_among(paths: Sequence[Path], warn: Warn, but: tuple[str, ...] = ()) -> list[Path]:
    """The files, and the photos in the folders, but for those whose names end in `but`."""
    listed = (list_photos(path, warn=warn) if path.is_dir() else [path] for path in paths)
    if photos := [one for some in listed for one in some if not one.name.lower().endswith(but)]:
        return photos
    raise PhotoError(f"{paths[0]} holds no photos; give JPEG or PNG files")


def views_to_teach(path: Path) -> list[MaskedImage]:
    """A video's good views, or a photo: with its own mask, that of a held thing, or whole."""
    if is_video(path):
        return [(view.crop, view.mask) for view in video_views(path) if view.crop is not None]
    bgr, mask = read_photo(path)
    try:
        return [(bgr, held_object(bgr) if mask is None else mask)]
    except EmptyHandError as error:
        cure = f"to teach it all the same, put a white {path.stem}.mask.png beside it"
        raise PhotoError(f"{path} is not taught: {error}; {cure}") from error


def photo_answer(path: Path, recognize: Callable[[Pixels, Mask | None], Answer]) -> Answer:
    """For a held thing, the surer of its own and the whole photo's: it may be taught either way."""
    bgr, mask = read_photo(path)
    masks = [mask]
    if mask is None:
        with suppress(EmptyHandError):
            masks = [held, None] if (held := held_object(bgr)) is not None else masks
    return max((recognize(bgr, one) for one in masks), key=lambda answer: answer.score)


def each_usable(
    files: Iterable[Path],
    use: Callable[[Path], Result],
    leave_out: Callable[[VisualMemoryError], object],
    advance: Callable[[], object],
) -> Iterator[tuple[Path, Result]]:
    """Takes one file at a time, and goes on after one that cannot be used."""
    for file in files:
        try:
            result = use(file)
        except VisualMemoryError as error:
            leave_out(error if str(file) in str(error) else PhotoError(f"{file}: {error}"))
        else:
            yield file, result
        advance()


def teach_lesson(memory: Memory, labels: Labels, samples: Iterator[Sample]) -> None:
    lesson_id = 0
    while batch := list(islice(samples, BATCH)):
        lesson_id = memory.teach(batch, labels, lesson_id=lesson_id).lesson_id
