"""Replay with a taught memory beside the stock pipeline: whole processes, in turn, on one core.

CLIPS are videos, whose frames are timed against those of the stereo RECORDING.
"""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import click
import numpy as np

from benchmarks.recordings import solid_objects
from benchmarks.table import Row, one_core, print_rows, process_seconds, product_seconds
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.recording.recorder import record
from visual_memory_ros.simulation.simulator import Simulator

ROUNDS = 3


def simulated(folder: Path, objects: int) -> Path:
    """With ideal lenses, because the stock pipeline does not rectify."""
    out = folder / f"{objects} objects"
    steps = solid_objects(None, "report", np.random.default_rng(0), objects, objects // 4)
    record(steps, Simulator(Head.ideal(), 0), out)
    return out


def stage_milliseconds(out: Path) -> dict[str, float]:
    """The mean for a frame, without the first, which loads compiled code."""
    stages = json.loads((out / "summary.json").read_text())["milliseconds"]
    return {stage: time["mean"] for stage, time in stages.items()}


def measure(
    recording: Path, folder: Path, rounds: int = ROUNDS, clips: Sequence[Path] = ()
) -> Iterator[Row]:
    bag, labels = recording / "bag", recording / "labels.csv"
    work = Path(tempfile.mkdtemp(dir=folder))
    stock = ("benchmarks.stock", bag, "--out", work / "stock.jsonl")
    process_seconds(*stock, "--labels", labels, "--save-model", work / "model.npz")
    times, frame_times = defaultdict(list), defaultdict(list)
    for number in range(rounds):
        memory, out = work / f"{number}.db", work / "out"
        times["stock"].append(process_seconds(*stock, "--model", work / "model.npz"))
        times["learning"].append(
            product_seconds(
                "replay", bag, "--out", out, "--labels", labels, "--save-memory", memory
            )
        )
        for given in (*clips, bag):
            out = work / f"{number} {given.name}"
            times[given].append(product_seconds("replay", given, "--out", out, "--memory", memory))
            frame_times[given].append(sum(stage_milliseconds(out).values()))

    frames = len((work / "stock.jsonl").read_text().splitlines())
    theirs, ours, learning = (median(times[key]) for key in ("stock", bag, "learning"))
    yield f"{frames:,} frames: the stock pipeline", f"{theirs:.1f} s"
    yield "Replay", f"{ours:.1f} s, {theirs / ours:.2f}x as fast"
    stages = stage_milliseconds(out)
    each = ", ".join(f"{stage} {time:.1f}" for stage, time in stages.items() if time >= 0.05)
    yield "Milliseconds a frame", f"{median(frame_times[bag]):.1f}: {each}"
    yield "Replay with learning", f"{learning:.1f} s, {learning / ours:.2f}x as long"
    if clips:
        ratios = [median(frame_times[clip]) / median(frame_times[bag]) for clip in clips]
        yield (
            f"A frame of {len(clips)} webcam clips, against a stereo frame",
            f"{np.mean(ratios):.2f}x as long ({min(ratios):.2f} to {max(ratios):.2f})",
        )


@click.command(help=__doc__)
@click.argument("recording", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("clips", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rounds", default=ROUNDS, show_default=True, help="The medians are printed.")
def main(recording: Path, clips: tuple[Path, ...], rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder, one_core():
        print_rows(measure(recording, Path(folder), rounds, clips))


if __name__ == "__main__":
    main()
