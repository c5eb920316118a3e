"""The memory for Python programs: images in, answers out, and no ROS."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.features.extractor import Extractor
from visual_memory_ros.features.view import ImageError, View, check_image, make_view
from visual_memory_ros.memory.answer import Answer, Outcome
from visual_memory_ros.memory.consolidation.long_term import LongTermMemory
from visual_memory_ros.memory.errors import ErrorCode, RefusalError
from visual_memory_ros.memory.labels.lessons import Labels, Sample
from visual_memory_ros.memory.memory import Memory
from visual_memory_ros.memory.overview import LessonInfo
from visual_memory_ros.memory.parameters import MemoryParameters
from visual_memory_ros.memory.storage.packing import unpack_view
from visual_memory_ros.parameters import build
from visual_memory_ros.profiles import Profile
from visual_memory_ros.tutor.photo_export import export_photos

if TYPE_CHECKING:
    from visual_memory_ros.search.found import Found

_DEFAULT_PARAMETERS = MemoryParameters()


class VisualMemory:
    """Teach it images and ask it about others. With no path, nothing is stored.

    An existing memory knows its profile; a new one gets `default` unless told otherwise. Every
    change is on disk when its method returns. Bad input raises a `VisualMemoryError`.
    """

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        profile: str | Profile | None = None,
        *,
        parameters: MemoryParameters = _DEFAULT_PARAMETERS,
        private_copy: bool = False,
    ) -> None:
        self.core = Memory(None if path is None else Path(path), profile, parameters, private_copy)
        try:
            self.extractor = Extractor(self.core.profile)
            self.core.adopt(self.extractor.fingerprint, self._extract)
        except BaseException:
            self.core.close()
            raise
        self.long_term = LongTermMemory(
            self.core.offer, self.core.accept, extractor=self.extractor, variant=self.core.profile
        )

    @classmethod
    def copy_of(
        cls,
        path: str | PathLike[str],
        profile: str | None = None,
        parameters: MemoryParameters = _DEFAULT_PARAMETERS,
    ) -> Self:
        """A private copy, also of a memory that a node has open. The file is never changed."""
        return cls(path, profile, parameters=parameters, private_copy=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.core.close()

    @property
    def names(self) -> list[str]:
        return self.core.names

    @property
    def categories(self) -> list[str]:
        return self.core.categories

    @property
    def boldness(self) -> float:
        """From -1, at which it says "unknown" unless it is very sure, to 1. It is not stored."""
        return self.core.parameters.boldness

    @boldness.setter
    def boldness(self, value: float) -> None:
        checked = build(MemoryParameters, {"boldness": value}).boldness
        self.core.retune(replace(self.core.parameters, boldness=checked))

    def teach(
        self,
        bgr: Pixels | Iterable[Pixels],
        name: str | None = None,
        categories: str | Iterable[str] | None = None,
        mask: Mask | Sequence[Mask | None] | None = None,
        *,
        not_name: str | None = None,
        not_categories: str | Iterable[str] | None = None,
    ) -> Outcome:
        """Teaches one lesson, of an image or of several views of one object; gives its id.

        `mask` marks the object: one mask for all the views, or one for each. What is denied is
        also taken off the earlier lessons that show this object.
        """
        labels = Labels(
            "" if name is None else name,
            _words(categories),
            "" if not_name is None else not_name,
            _words(not_categories),
        ).cleaned()
        samples = [self.sample(image, its_mask) for image, its_mask in _paired(bgr, mask)]
        receipt = self.core.teach(samples, labels)
        return Outcome(receipt.lesson_id, receipt.message, receipt.taken_for)

    def sample(self, bgr: Pixels, mask: Mask | None = None) -> Sample:
        view = make_view(bgr, mask)
        return Sample(view, self._extract(view))

    def _extract(self, view: View) -> Floats:
        return self.extractor.extract(view.image, view.mask)

    def consolidate(self) -> None:
        """Moves what was taught from the short- to the long-term memory, until that settles."""
        while self.long_term.step():
            pass

    def recognize(self, bgr: Pixels, mask: Mask | None = None) -> Answer:
        return self.core.recognize(self.extractor.extract(bgr, mask))

    def find(
        self,
        bgr: Pixels,
        label: str | Iterable[str] | None = None,
        depth: Floats | None = None,
        intrinsics: Sequence[float] | None = None,
    ) -> list["Found"]:
        """The taught things in a cluttered image, the surest first; none for "not here".

        `label` is a name, or categories that must all hold. `depth` is in metres and registered
        to the image, with 0 or NaN for unknown; `intrinsics` are fx, fy, cx and cy.
        """
        # Imported here, so that a program which never searches does not wait for them.
        from visual_memory_ros.search.finder import Finder
        from visual_memory_ros.search.geometry import depth_map, located

        check_image(bgr)
        metres = depth_map(depth, intrinsics, bgr)
        things = Finder(self.extractor, self.core.sightings).find(bgr, _words(label))
        return located(things, metres)

    def mask_of(self, bgr: Pixels, box: tuple[int, int, int, int]) -> Mask:
        """That of the thing in a box (x, y, width, height), for `teach` and `recognize`."""
        from visual_memory_ros.search.regions import clipped, mask_in

        check_image(bgr)
        mask = np.zeros(bgr.shape[:2], np.bool_)
        x, y, width, height = box = clipped(box, (bgr.shape[1], bgr.shape[0]))
        mask[y : y + height, x : x + width] = mask_in(bgr, box)
        return mask

    def undo(self, lesson_id: int = 0) -> Outcome:
        """Takes back the last thing said, or all that was said in a lesson; gives the lesson."""
        return self.core.undo(lesson_id)

    def alias(self, label: str, alias: str) -> None:
        """Gives a name or category a second text, which may be a label that was taught already."""
        self.core.alias(label, alias)

    def remove_alias(self, alias: str) -> None:
        self.core.remove_alias(alias)

    def lessons(self, label: str | None = None) -> list[LessonInfo]:
        """All, or those that give or deny a label; oldest first."""
        return self.core.lessons(label)

    def picture(self, view_id: int) -> View:
        """A stored view's `image` and `mask`."""
        if not (packed := self.core.pictures([view_id]).get(view_id)):
            raise RefusalError(ErrorCode.UNKNOWN_VIEW, f"the memory has no picture {view_id}")
        return unpack_view(packed)

    def delete_lesson(self, lesson_id: int) -> Outcome:
        return self.core.delete(lesson_id)

    def delete_view(self, view_id: int) -> Outcome:
        """Gives the id of its lesson, which is deleted with its last view."""
        return self.core.delete(view_id=view_id)

    def rename(self, old: str, new: str, merge: bool = False) -> None:
        self.core.rename(old, new, merge)

    def forget(self, label: str) -> None:
        """Deletes a name with its lessons, or takes a category off the lessons that have it."""
        self.core.forget(label)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a whole copy, under a name that is not yet taken."""
        self.core.save(Path(path))

    def export_photos(self, folder: str | PathLike[str], label: str | None = None) -> int:
        """Writes the views to a new folder that the command `teach` reads; says how many."""
        return export_photos(self.core, Path(folder).expanduser(), label)

    def learn_from(self, path: str | PathLike[str]) -> Outcome:
        """Teaches the lessons of another memory that this one lacks, and says how many.

        What was left out, or has a name that another object has here, is also a `UserWarning`.
        """
        imported = self.core.learn_from(Path(path), self._extract)
        for remark in imported.message.splitlines()[1:]:
            warnings.warn(remark, stacklevel=2)
        return imported


def _words(categories: str | Iterable[str] | None) -> tuple[str, ...]:
    return (categories,) if isinstance(categories, str) else tuple(categories or ())


def _paired(
    bgr: Pixels | Iterable[Pixels], mask: Mask | Sequence[Mask | None] | None
) -> Iterable[tuple[Pixels, Mask | None]]:
    several = bgr.ndim == 4 if isinstance(bgr, np.ndarray) else isinstance(bgr, Iterable)
    if not several or isinstance(bgr, str | bytes):
        return [(bgr, mask)]  # type: ignore[list-item]  # `make_view` says what is wrong.
    if mask is None or (isinstance(mask, np.ndarray) and mask.ndim == 2):
        return zip(bgr, repeat(mask))
    images = list(bgr)
    if len(images) != len(mask):
        raise ImageError(f"there are {len(images)} views and {len(mask)} masks; give one for each")
    return zip(images, mask, strict=True)
