"""Reads COIL-100 in its public layout, and turns its photos into vectors."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.camera.photos import read_photo
from visual_memory_ros.evaluation.errors import EvaluationError
from visual_memory_ros.features.hierarchy import REDUCTION, S2_FEATURES
from visual_memory_ros.features.paper import OBJECT_SIDE, PaperExtractor, squared
from visual_memory_ros.features.view import make_view

_FILE_NAME = re.compile(r"obj(\d+)__(\d+)\.(?:png|jpe?g)", re.IGNORECASE)
_SHAPE_SIZE = S2_FEATURES * (OBJECT_SIDE // REDUCTION) ** 2
TRAINING_STEP = 10
"""Degrees between training views; the views in between are the test."""


@dataclass(frozen=True)
class Views:
    """n views, object by object and in the order of their angles."""

    objects: Ids
    """(n,) From 0."""
    features: dict[str, Floats]
    """(n, F) for "shape", "colour" (shape with colour) and "pixels"."""

    def select(self, rows: Mask) -> "Views":
        return Views(self.objects[rows], {key: each[rows] for key, each in self.features.items()})


def by_object(folder: Path) -> dict[int, dict[int, Path]]:
    """The photos by object number and angle; other files are passed over."""
    photos: dict[int, dict[int, Path]] = defaultdict(dict)
    for path in sorted(folder.iterdir()):
        if match := _FILE_NAME.fullmatch(path.name):
            photos[int(match[1])][int(match[2])] = path
    return photos


def find_photos(folder: Path) -> tuple[list[list[Path]], list[list[Path]]]:
    """Each object's training photos, and each object's test photos."""
    photos = by_object(folder)
    if len(photos) < 2:
        raise EvaluationError(
            f"{folder} has photos of {len(photos)} objects; "
            "give the folder that holds COIL-100's obj1__0.png to obj100__355.png"
        )
    training, test = [], []
    for number, by_angle in sorted(photos.items()):
        angles = sorted(by_angle)
        training.append([by_angle[angle] for angle in angles if angle % TRAINING_STEP == 0])
        test.append([by_angle[angle] for angle in angles if angle % TRAINING_STEP])
        if len(training[-1]) < 2 or not test[-1]:
            raise EvaluationError(
                f"{folder} has too few photos of obj{number}; "
                "it needs views at 0, 10, 20 ... degrees to train and at 5, 15, 25 ... to test"
            )
    return training, test


def load_views(photos: list[list[Path]]) -> Views:
    extractor = PaperExtractor()
    vectors, pixels = [], []
    paths = [path for of_object in photos for path in of_object]
    for path in tqdm(paths, "features", unit="photo", disable=None):
        image = squared(read_photo(path)[0], OBJECT_SIDE)
        vectors.append(extractor.object_features(make_view(image)))
        pixels.append(image.ravel())
    colour = np.array(vectors)
    return Views(
        np.repeat(np.arange(len(photos)), [len(of_object) for of_object in photos]),
        {
            "shape": colour[:, :_SHAPE_SIZE].copy(),
            "colour": colour,
            "pixels": np.array(pixels, np.float32) / np.float32(255),
        },
    )
