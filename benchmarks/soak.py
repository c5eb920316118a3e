"""The real nodes through many frames, with an object taught and the oldest forgotten all along."""

import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.live import PATIENCE, SHOWING_SECONDS, Bench, megabytes, milliseconds
from benchmarks.live_camera import OBJECTS, filming
from benchmarks.table import Row, print_rows
from visual_memory_ros.bringup.isolation import isolate
from visual_memory_ros.bringup.plan import plan
from visual_memory_ros.bringup.supervisor import Supervisor
from visual_memory_ros.client import Client

KEPT_OBJECTS = 8
REPORTS = 5


def soak(bench: Bench, supervisor: Supervisor, frames: int) -> Iterator[Row]:
    pids, known, answered, lessons = supervisor.pids, deque[str](), 0, 0
    for report in range(1, REPORTS + 1):
        bench.answers.clear()
        while answered + len(bench.answers) < frames * report / REPORTS:
            bench.show(lessons % OBJECTS)
            known.append(next(bench.names))
            bench.robot.label(known[-1], [f"batch:{lessons % 2}"])
            lessons += 1
            time.sleep(SHOWING_SECONDS)
            if len(known) > KEPT_OBJECTS:
                bench.robot.forget(known.popleft())
        answered += len(bench.answers)
        if supervisor.pids != pids:
            raise click.ClickException("a node was restarted")
        delay = milliseconds([delay for _, delay, _ in bench.answers], 50, 95)
        yield (
            f"{answered:,} frames, {lessons} lessons",
            f"{megabytes(supervisor)}; file {bench.state.file_bytes / 1e6:.1f} MB; delay {delay}",
        )


@click.command(help=__doc__)
@click.option("--frames", default=100_000, show_default=True)
@click.option("--rate", default=30.0, show_default=True, help="Of the camera, in Hz.")
@click.option("--single-process", is_flag=True, help="Runs the nodes in one process.")
def main(frames: int, rate: float, single_process: bool) -> None:
    isolate(range(40, 60))
    with tempfile.TemporaryDirectory() as folder:
        values = {"short_term_memory": {"memory_file": f"{folder}/memory.db"}}
        nodes = plan(values=values, single_process=single_process)
        with (
            Path(folder, "nodes.log").open("a") as log,
            filming() as camera,
            Client(timeout=PATIENCE) as robot,
            Supervisor(nodes, log=log) as supervisor,
        ):
            bench = Bench(camera, robot, SHOWING_SECONDS)
            bench.show(0)
            camera.rate.value = rate
            print_rows(soak(bench, supervisor, frames))


if __name__ == "__main__":
    main()
