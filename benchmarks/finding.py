"""Finding on real tables beside a SIFT search, false alarms, time, and centres in 3-D.

python -m benchmarks.finding [--data FOLDER] [--only real videos absent time centres]
"""

import argparse
import json
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.sift_search import SiftSearch
from visual_memory_ros import VisualMemory
from visual_memory_ros.camera.photos import labelled_photos, list_photos, read_photo
from visual_memory_ros.search.finder import Finder
from visual_memory_ros.search.frames import FrameSearch
from visual_memory_ros.search.photos import DEPTH, read_scene
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.portrait import portrait
from visual_memory_ros.simulation.presenter import Presenter
from visual_memory_ros.simulation.scene import together
from visual_memory_ros.simulation.simulator import Simulator, head_rotation, true_mask
from visual_memory_ros.simulation.things import solid
from visual_memory_ros.tutor.photo_lessons import photos_among, views_to_teach


def box_overlap(one, other):
    sides = np.minimum(np.add(one[:2], one[2:]), np.add(other[:2], other[2:]))
    shared = np.prod((sides - np.maximum(one[:2], other[:2])).clip(0))
    return shared / (one[2] * one[3] + other[2] * other[3] - shared)


def scenes(data):
    """Each with its image, depth, intrinsics and true objects."""
    return [
        (
            *read_scene(photo, None, print),
            json.loads(photo.with_suffix(".json").read_text())["objects"],
        )
        for photo in photos_among([data / "real" / "scenes"], print, (DEPTH,))
    ]


def cutouts(data):
    folders = labelled_photos(data / "real" / "cutouts")
    return {name: list(map(read_photo, photos)) for name, photos in folders.items()}


def taught(views):
    memory = VisualMemory()
    for name, own in views.items():
        images, masks = zip(*own, strict=True)
        memory.teach(images, name, mask=masks)
    memory.consolidate()
    return memory


def scored(search, tables, names):
    """Precision, recall and F1 at a box overlap of 0.5. `search` gives (name, box) pairs."""
    right = results = true = 0
    for image, *_, objects in tables:
        left = [one for one in objects if one["name"] in names]
        true += len(left)
        for name, box in search(image):
            hits = [o for o in left if o["name"] == name and box_overlap(o["box"], box) >= 0.5]
            left = [one for one in left if one not in hits[:1]]
            right, results = right + bool(hits), results + 1
    return right / max(results, 1), right / true, 2 * right / (results + true)


def report(title, search, tables, names):
    print(
        "{}: precision {:.2f}, recall {:.2f}, F1 {:.2f}".format(
            title, *scored(search, tables, names)
        )
    )


def boxes_of(memory):
    return lambda image: [(found.name, found.box) for found in memory.find(image)]


def real(data):
    views, tables = cutouts(data), scenes(data)
    memory = taught(views)
    for memory.boldness in (0, -0.5, 0.5):
        report(f"find, boldness {memory.boldness}", boxes_of(memory), tables, views)
    sift = SiftSearch(views)
    matches = {id(image): sift.matches(image) for image, *_ in tables}

    def sift_with(least):
        return lambda image: [
            (n, box) for n, inliers, box in matches[id(image)] if inliers >= least
        ]

    best = max(range(4, 30), key=lambda least: scored(sift_with(least), tables, views)[2])
    report(f"SIFT, at its best threshold of {best} inliers", sift_with(best), tables, views)
    memory.boldness, inside = 0, []
    for image, depth, lens, _ in tables:
        for found in memory.find(image, None, depth, lens) if depth is not None else ():
            if found.position:
                low, high = found.points.min(axis=0), found.points.max(axis=0)
                inside.append(bool(np.all((low <= found.position) & (found.position <= high))))
    print(f"centres within the bounds of their own points: {sum(inside)} of {len(inside)}")


def videos(data):
    tables = scenes(data)
    names = {one["name"] for *_, objects in tables for one in objects}
    clips = (clip for clip in sorted((data / "real" / "held").glob("*.mp4")) if clip.stem in names)
    views = {clip.stem: views_to_teach(clip) for clip in clips}
    report(f"from {len(views)} videos", boxes_of(taught(views)), tables, views)


def absent(data):
    views, tables, alarms = cutouts(data), scenes(data), 0
    memory = taught(views)
    for image, *_, objects in tables:
        here = {one["name"] for one in objects}
        with TemporaryDirectory() as folder:
            memory.save(file := Path(folder, "memory.db"))
            with VisualMemory(file) as rest:
                for name in here & views.keys():
                    rest.forget(name)
                alarms += bool(rest.find(image))
    print(f"tables, with all taught that they do not show: {alarms} of {len(tables)} have a result")
    for folder in ("rooms", "figure_ground"):
        images = [read_photo(photo)[0] for photo in list_photos(data / folder)]
        print(f"{folder}: {sum(bool(memory.find(one)) for one in images)} of {len(images)}")


def timed(data):
    views, images = cutouts(data), [image for image, *_ in scenes(data)]
    memory, sift, rng = taught(views), SiftSearch(views), np.random.default_rng(0)

    def milliseconds(*works):
        """In turns, so that each meets the same state of the machine."""
        times = [[] for _ in works]
        for image in images * 2:
            for work, own in zip(works, times, strict=True):
                start = time.perf_counter()
                work(image)
                own.append(1000 * (time.perf_counter() - start))
        return [median(own[len(images) :]) for own in times]

    one, search, keypoints = milliseconds(memory.recognize, memory.find, sift.matches)
    print(
        f"recognize {one:.1f} ms; find {search:.0f} ms, {search / one:.0f} calls; "
        f"SIFT {keypoints / one:.0f} calls"
    )
    large = taught(views)
    for seed in range(1000 - len(views)):
        image, mask = portrait(solid(seed), rng)
        large.teach(image, f"thing {seed}", mask=mask)
    large.consolidate()
    one, few, many = milliseconds(memory.recognize, memory.find, large.find)
    print(f"with 1,000 objects: {many:.0f} ms, {many / one:.0f} calls, {many / few:.2f} times")
    report("with 1,000 objects, all at once", boxes_of(large), scenes(data), views)

    def by_name(image):
        return [(name, found.box) for name in views for found in large.find(image, name)]

    report("with 1,000 objects, each by its name", by_name, scenes(data), views)


def centre_errors(seed, count=5):
    """Metres from the truth, in the room's frame, of each thing found by a turned stereo head."""
    rng, presenter, memory = np.random.default_rng(seed), Presenter(seed), VisualMemory()
    names = presenter.choices[:count]
    for name in names:
        thing = solid(int(name.split()[-1]))
        images, masks = zip(*(portrait(thing, rng) for _ in range(12)), strict=True)
        memory.teach(images, name, mask=masks)
    alone = dict(zip(names, presenter.lay_table(names), strict=True))
    scene, angles = together(list(alone.values())), rng.uniform(-0.1, 0.1, 2)
    frame = Simulator(Head.random(rng), seed).frame(scene, 0, *angles)
    _, things = FrameSearch().find(Finder(memory.extractor, memory.core.sightings), frame)
    rotation, errors = head_rotation(scene.setting, *angles), []
    for found in things:
        truth = alone[found.name]
        if found.position and np.mean(true_mask(truth, *angles)[found.mask]) > 0.5:
            errors.append(float(np.linalg.norm(rotation @ found.position - truth.position)))
    return errors


def centres(_):
    errors = np.concatenate([centre_errors(seed) for seed in range(100, 120)])
    print(
        f"{len(errors)} of 100 found; {np.mean(errors <= 0.02):.0%} within 2 cm, "
        f"median {100 * np.median(errors):.1f} cm, worst {100 * errors.max():.1f} cm"
    )


def main():
    parts = {"real": real, "videos": videos, "absent": absent, "time": timed, "centres": centres}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for name in arguments.only:
            parts[name](arguments.data)


if __name__ == "__main__":
    main()
