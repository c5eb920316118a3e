"""Masks, tracks and names on real footage, through `replay` with default settings.

    python -m benchmarks.real_clips DATA OUT [--skin]

DATA has real/held and real/empty. OUT gets the contact sheets masks.jpg and empty.jpg, in which a
mask is green and the true outline red.
"""

import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import cv2
import numpy as np

from visual_memory_ros import VisualMemory
from visual_memory_ros.arrays import size_of
from visual_memory_ros.attention.held.detection import Detector
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.camera.video import is_video, open_recording
from visual_memory_ros.morphology import overlap
from visual_memory_ros.replay.run import Replay, replay
from visual_memory_ros.simulation.rendering.skin import skin_coloured, skin_tone, with_skin_tone

THIN_OR_SMALL = ("scissors", "drink_can")
TONES = {"lightest": skin_tone(0), "darkest": skin_tone(1), "blue glove": (200, 120, 50)}
TILE, COLUMNS = (240, 180), 8


class Run(NamedTuple):
    lines: list
    overlaps: list
    tiles: list

    def share(self, holds):
        return 100 * np.mean([bool(holds(line)) for line in self.lines])

    @property
    def longest_track(self):
        counts = Counter(line["track_id"] for line in self.lines if line["track_id"])
        return 100 * max(counts.values(), default=0) / len(self.lines)


def true_masks(clip):
    files = sorted(clip.with_suffix(".masks").glob("*.png"))
    return {int(file.stem): cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) > 127 for file in files}


def run(clip, truths=None, memory=None, teach_into=None):
    with TemporaryDirectory() as folder:
        out, labels = Path(folder), None
        if teach_into:
            labels = out / "lesson.csv"
            with open_recording(clip) as recording:
                labels.write_text(
                    f"start,end,action,name\n0,{recording.duration},teach,{clip.stem}\n"
                )
        replay(Replay(clip, out, labels, memory, teach_into, masks=truths is not None))
        lines = [json.loads(line) for line in (out / "frames.jsonl").read_text().splitlines()]
        if truths is None:
            return Run(lines, [], [])
        scored = sorted(truths) or range(len(lines))
        masks = {i: cv2.imread(str(out / "masks" / f"{i:06d}.png"), 0) > 0 for i in scored}
    shown = {scored[int(place)] for place in np.linspace(0, len(scored) - 1, COLUMNS)}
    with open_recording(clip) as recording:
        tiles = [
            tile(frame.image, masks[i], truths.get(i))
            for i, frame in enumerate(recording.frames())
            if i in shown
        ]
    return Run(lines, [overlap(masks[i], truth) for i, truth in truths.items()], tiles)


def tile(image, mask, truth):
    picture = np.where(mask[..., None], image // 2 + np.uint8([0, 127, 0]), image)
    if truth is not None:
        outlines, _ = cv2.findContours(truth.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        cv2.drawContours(picture, outlines, -1, (0, 0, 255), 2)
    return cv2.resize(picture, TILE, interpolation=cv2.INTER_AREA)


def write_sheet(path, runs):
    cv2.imwrite(str(path), np.vstack([np.hstack(one.tiles) for one in runs]))


def as_a_stranger(clip, everything):
    """With all the other objects taught."""
    with TemporaryDirectory() as folder, VisualMemory.copy_of(everything) as memory:
        name = clip.stem.removesuffix("_again")
        if name in memory.names:
            memory.forget(name)
        memory.consolidate()
        memory.save(Path(folder) / "others.db")
        return run(clip, memory=Path(folder) / "others.db")


def recoloured_overlaps(clip):
    """Skin is what has its hue, where the network sees a person in the clip as it was filmed."""
    truths, attention, frames = true_masks(clip), Attention(), []
    with open_recording(clip) as recording:
        for index, frame in enumerate(recording.frames()):
            image, size = frame.image, size_of(frame.image)
            person = cv2.resize(Detector(image, Rectifier(None, size)).search.person, size)
            if target := attention.process(frame).target:
                x, y, width, height = target.roi
                person[y : y + height, x : x + width] = (
                    cv2.resize(target.person, (width, height)) / 255
                )
            frames.append((image, (person > 0.3) & ~truths.get(index, np.False_)))
        rate = (len(frames) - 1) / recording.duration
    overlaps = []
    for tone in TONES.values():
        with TemporaryDirectory() as folder:
            path = Path(folder) / "clip.avi"
            writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"HFYU"), rate, size)
            for image, person in frames:
                skin = person & skin_coloured(image)
                writer.write(with_skin_tone(image, skin, person, tone) if skin.any() else image)
            writer.release()
            result = run(path, truths)
        overlaps.append((np.mean(result.overlaps), result.tiles[COLUMNS // 2]))
    return overlaps


def report_masks(clips, runs):
    click.echo("| Clip | Overlap | Frames in its longest track, % |\n|---|---|---|")
    means = {clip.stem: np.mean(one.overlaps) for clip, one in zip(clips, runs, strict=True)}
    for (name, mean), one in zip(means.items(), runs, strict=True):
        click.echo(f"| `{name}` | {mean:.2f} | {one.longest_track:.0f} |")
    plain = [mean for name, mean in means.items() if not name.startswith(THIN_OR_SMALL)]
    click.echo(f"| All | {np.mean(list(means.values())):.3f} | |")
    click.echo(f"| Without the scissors and the can | {np.mean(plain):.3f} | |\n")


def report_names(pool, clips, everything):
    again = [clip for clip in clips if clip.stem.endswith("_again")]
    jobs = [pool.submit(run, clip, memory=everything) for clip in again]
    strangers = pool.map(as_a_stranger, clips, [everything] * len(clips))
    click.echo("| Clip | Frames | `best_name` right, % | `name` right, % |\n|---|---|---|---|")
    for clip, job in zip(again, jobs, strict=True):
        name, one = clip.stem.removesuffix("_again"), job.result()
        best, named = (
            100 * np.mean([line[key] == name for line in one.lines])
            for key in ("best_name", "name")
        )
        click.echo(f"| `{clip.stem}` | {len(one.lines)} | {best:.1f} | {named:.1f} |")
    named = Run([line for one in strangers for line in one.lines], [], [])
    click.echo(
        f"\nUntaught things get a name in {named.share(lambda line: line['name']):.1f}% of frames."
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--skin", is_flag=True, help="Measure masks with the skin recoloured instead.")
def main(data, out, skin):
    out.mkdir(parents=True, exist_ok=True)
    clips = [path for path in sorted((data / "real" / "held").iterdir()) if path.suffix != ".masks"]
    with ProcessPoolExecutor(2, initializer=cv2.setNumThreads, initargs=[1]) as pool:
        if skin:
            results = list(pool.map(recoloured_overlaps, filter(is_video, clips)))
            rows = list(zip(*results, strict=True))
            for tone, row in zip(TONES, rows, strict=True):
                click.echo(f"{tone}: {np.mean([mean for mean, _ in row]):.3f}")
            write_sheet(out / "skin.jpg", [Run([], [], [tile for _, tile in row]) for row in rows])
            return
        with TemporaryDirectory() as folder:
            empty = [
                pool.submit(run, clip, {}) for clip in sorted((data / "real" / "empty").iterdir())
            ]
            runs, memory = [], None
            for clip in clips:
                taught = None if clip.stem.endswith("_again") else Path(folder) / f"{clip.stem}.db"
                runs.append(run(clip, true_masks(clip), memory, taught))
                memory = taught or memory
            write_sheet(out / "masks.jpg", runs)
            report_masks(clips, runs)
            report_names(pool, clips, memory)
        nothing_held = [job.result() for job in empty]
    write_sheet(out / "empty.jpg", nothing_held)
    seen = Run([line for one in nothing_held for line in one.lines], [], []).share(
        lambda line: line["roi"]
    )
    click.echo(f"People with empty hands have an object in {seen:.1f}% of frames.")


if __name__ == "__main__":
    main()
