"""What each part of the design adds: the same tasks with that part taken out of the product."""

from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

from benchmarks import photo_tasks, showings
from visual_memory_ros.features import default
from visual_memory_ros.memory.objects import learner, recognizer

COLOURS = (slice(0, 243), slice(915, 1_158))
TEXTURE = (slice(243, 915),)


def _unfitted(_material, base, _rng):
    yield
    return base


def _without_columns(blocks):
    """Holds them at the prior's centre, from which they then add nothing to any angle."""
    centre, make = learner.shipped_prior("default").metric.centre, photo_tasks.new_memory

    def new_memory(profile="default"):
        memory = make(profile)
        extract = memory.extractor.extract

        def extract_rest(bgr, mask=None):
            vector = extract(bgr, mask).copy()
            for columns in blocks:
                vector[columns] = centre[columns]
            return vector

        memory.extractor.extract = extract_rest
        return memory

    return patch.object(photo_tasks, "new_memory", new_memory)


PARTS = {
    "Nothing": nullcontext,
    "The learned metric": partial(patch.object, learner, "fit_metric", _unfitted),
    "Jittered copies": partial(
        patch.object, learner.ObjectLearner, "_copies_per_class", lambda *_: 0
    ),
    "Texture": partial(_without_columns, TEXTURE),
    "Colour histograms": partial(_without_columns, COLOURS),
    "The central crop": partial(patch.object, default, "MIDDLE_SHARE", 1.0),
    "Evidence along the track": partial(patch.object, recognizer, "TRACK_VIEWS", 1),
}


def table(data, folder):
    yield "Without", "Cartons, 5 photos", "COIL-100, one view", "Recording", "With strangers"
    tasks = photo_tasks.few_cartons(data, 0), photo_tasks.coil_one_view(data)
    found = showings.showings(folder)
    for part, taken_out in PARTS.items():
        # Another crop makes other vectors, which must not mix with the remembered ones.
        vectors = {} if "crop" in part else photo_tasks.vectors_by_view
        with taken_out(), patch.object(photo_tasks, "vectors_by_view", vectors):
            yield part, *map(photo_tasks.error, tasks), *_on_recording(found)
    unmasked = showings.Showings(
        {name: [s._replace(mask=None) for s in each] for name, each in found.lessons.items()},
        [(name, sighting._replace(mask=None)) for name, sighting in found.tests],
    )
    yield "The mask", "", "", *_on_recording(unmasked)


def _on_recording(found):
    given = showings.answers(found, list(found.lessons))
    return showings.wrong(given), sum(showings.missed_and_named(given))
