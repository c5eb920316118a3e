"""The nodes behind a raw 640x480 stereo camera, apart and in one process, against replay.

`frames` gives CPU, delay and memory; `services` times the client's calls, and restarts. Replay's
frame time is its own figure for a bag of the same frames, on one core. The camera and this process
share the cores with the nodes, unless those are confined to one. A delay runs from an image's
stamp, taken before it is published, until its answer has arrived here.
"""

import os
import shutil
import signal
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from pathlib import Path

import click
import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import CompressedImage
from tqdm import tqdm

from benchmarks.live_camera import FAST, FULL_HD, NOTHING, OBJECTS, RATE, Camera, filming
from benchmarks.scale import Tutor, seconds, views
from benchmarks.table import Row, one_core, print_rows
from visual_memory_ros import VisualMemory, msg, srv
from visual_memory_ros.bringup.isolation import isolate
from visual_memory_ros.bringup.plan import plan
from visual_memory_ros.bringup.supervisor import Supervisor
from visual_memory_ros.camera.decoding import stamp_of
from visual_memory_ros.client import Client
from visual_memory_ros.replay.run import Replay, replay
from visual_memory_ros.ros.qos import EVENTS, LATCHED, NEWEST

PATIENCE = 300.0
STAGES = ("attention", "segregation", "features", "short_term_memory")
SHOWING_SECONDS = 4.0
IMPORTED = 10
PARTS = ("frames", "services")
MODES = {"apart": False, "in one process": True}


def until(condition: Callable[[], object]) -> float:
    """The seconds that it took."""
    start = time.monotonic()
    while not condition():
        if time.monotonic() - start > PATIENCE:
            raise click.ClickException("the nodes stopped answering; see their log with --log")
        time.sleep(0.01)
    return time.monotonic() - start


def milliseconds(times: list[float], *percentiles: int) -> str:
    return ", ".join(f"p{p} {1000 * np.percentile(times, p):.0f} ms" for p in percentiles)


def processes_of(supervisor: Supervisor) -> list[psutil.Process]:
    return list(map(psutil.Process, set(supervisor.pids.values())))


def megabytes(supervisor: Supervisor) -> str:
    """PSS counts only the nodes' share of the libraries that the camera and we have loaded too."""
    sizes = [process.memory_full_info() for process in processes_of(supervisor)]
    pss, rss = sum(size.pss for size in sizes), sum(size.rss for size in sizes)
    return f"{pss / 1e6:.0f} MB (PSS)" + f", {rss / 1e6:.0f} MB resident" * (len(sizes) == 1)


def confine(processes: list[psutil.Process], cores: set[int]) -> None:
    for thread in (thread for process in processes for thread in process.threads()):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, cores)


def replay_frame_seconds(bag: Path, memory: Path) -> float:
    """The mean of decoding and all stages, less the time that other programs took the core."""

    def once() -> float:
        started, used = time.perf_counter(), time.process_time()
        with tempfile.TemporaryDirectory() as out:
            stages = replay(Replay(bag, Path(out), memory=memory))["milliseconds"].values()
        share = (time.process_time() - used) / (time.perf_counter() - started)
        return min(share, 1) * sum(stage["mean"] for stage in stages) / 1000

    with one_core():
        return min(once() for _ in range(3))  # A slow run would flatter every ratio.


class Bench:
    def __init__(self, camera: Camera, robot: Client, duration: float) -> None:
        self.camera, self.robot, self.duration = camera, robot, duration
        self.answers: list[tuple[float, float, int]] = []
        """Stamp, delay and track id."""
        self.statuses: dict[str, tuple[float, dict[str, str]]] = {}
        self.state = msg.MemoryState()
        self.names = (f"new object {number}" for number in count())
        node = robot.connection.node
        node.create_subscription(msg.Recognition, "recognition", self._note_answer, EVENTS)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._note_status, EVENTS)
        node.create_subscription(msg.MemoryState, "memory_state", self._note_state, LATCHED)

    def _note_answer(self, answer: msg.Recognition) -> None:
        stamp = stamp_of(answer) / 1e9
        self.answers.append((stamp, time.time() - stamp, answer.track_id))

    def _note_status(self, message: DiagnosticArray) -> None:
        for status in message.status:
            values = {pair.key: pair.value for pair in status.values}
            self.statuses[status.name.rpartition("/")[2]] = time.time(), values

    def _note_state(self, state: msg.MemoryState) -> None:
        self.state = state

    def answered_since(self, moment: float, in_view: bool) -> float:
        return until(
            lambda: any(s > moment and bool(t) == in_view for s, _, t in self.answers[-1:])
        )

    def show(self, clip: int) -> None:
        self.camera.clip.value = NOTHING
        self.answered_since(time.time() + 0.4, in_view=False)
        self.camera.clip.value = clip
        self.answered_since(time.time() + 0.2, in_view=clip != NOTHING)

    def watch(self, meanwhile: Callable[[], object] | None = None) -> tuple[list[float], int]:
        """The delays of the frames that are answered, and how many are sent."""
        start, sent = time.time(), self.camera.sent.value
        meanwhile() if meanwhile else time.sleep(self.duration)
        end, sent = time.time(), self.camera.sent.value - sent
        until(lambda: self.answers[-1][0] > end)
        return [delay for stamp, delay, _ in self.answers if start < stamp <= end], sent

    def delay(self, frame: float, meanwhile: Callable[[], object] | None = None) -> str:
        delays, sent = self.watch(meanwhile)
        return (
            f"{np.percentile(delays, 95) / frame:.1f} frame times ({milliseconds(delays, 50, 95)});"
            f" {min(1, len(delays) / sent):.0%} answered"
        )

    def cpu(self, supervisor: Supervisor) -> tuple[float, float]:
        """Of all the nodes: seconds for each answer, and the share of one core."""

        def used() -> float:
            return sum(sum(process.cpu_times()[:2]) for process in processes_of(supervisor))

        before, answers, start = used(), len(self.answers), time.monotonic()
        time.sleep(1.5 * self.duration)
        seconds = used() - before
        return seconds / (len(self.answers) - answers), seconds / (time.monotonic() - start)

    def teach_one_after_another(self) -> None:
        """Each new object comes after half a second with nothing in view."""
        for number in range(max(1, round(3 * self.duration / SHOWING_SECONDS))):
            self.show(number % OBJECTS)
            self.robot.label(next(self.names), [f"batch:{number % 2}"])
            time.sleep(SHOWING_SECONDS - 0.6)

    def find_again_and_again(self) -> None:
        end = time.monotonic() + self.duration
        while time.monotonic() < end:
            self.robot.find()

    def settle(self) -> None:
        self.show(NOTHING)
        time.sleep(1.5)
        until(lambda: not self.state.unlearnt_views)
        until(lambda: self.statuses["long_term_memory"][1]["state"] == "resting")

    def frames(self, supervisor: Supervisor, frame: float) -> Iterator[Row]:
        """`frame` is replay's time for one, in seconds."""
        self.show(0)
        each, recognising = self.cpu(supervisor)
        yield "CPU for each frame", f"{each / frame:.2f}x replay's ({1000 * each:.1f} ms)"
        self.settle()
        time.sleep(2.0)  # Until no late label can mean the object.
        each, idle = self.cpu(supervisor)
        yield (
            "CPU with nothing shown",
            f"{idle / recognising:.0%} of that while recognising "
            f"({1000 * each:.1f} ms a frame, {idle:.1%} of a core)",
        )
        self.show(0)
        yield "Memory while recognising", megabytes(supervisor)
        yield from self._delays(frame, "")
        cores, nodes = os.sched_getaffinity(0), processes_of(supervisor)
        others = [psutil.Process(), *set(psutil.Process().children()) - set(nodes)]
        confine(others, cores - {max(cores)} or cores)
        confine(nodes, {max(cores)})
        yield from self._delays(frame, " on one core")
        confine(others + nodes, cores)
        yield (
            "Delay while teaching and consolidating",
            self.delay(frame, self.teach_one_after_another),
        )
        yield "Memory after teaching", megabytes(supervisor)
        self.robot.find()
        yield "Delay while finding", self.delay(frame, self.find_again_and_again)
        yield "Memory after finding", megabytes(supervisor)

    def _delays(self, frame: float, where: str) -> Iterator[Row]:
        for rate in (RATE / 2, RATE, max(FAST, round(1.2 / frame))):
            self.camera.rate.value = rate
            time.sleep(0.3)
            yield f"Delay at {rate:.0f} Hz{where}", self.delay(frame)
        self.camera.rate.value = RATE

    def unusual_frames(self, frame: float) -> Iterator[Row]:
        self.show(0)
        node = self.robot.connection.node
        watcher = node.create_subscription(
            CompressedImage, "overlay/compressed", lambda _: 0, NEWEST
        )
        time.sleep(1.0)
        yield "Delay with the overlay watched", self.delay(frame)
        node.destroy_subscription(watcher)
        self.show(FULL_HD)
        yield "Delay with 1920x1080", self.delay(frame)

    def services(self, other: Path) -> Iterator[Row]:
        robot, replies = self.robot, []
        for number in range(round(2 * self.duration)):
            self.show(number % OBJECTS)
            time.sleep(1.0)
            for labels in ({"name": next(self.names)}, *({"categories": [w]} for w in "abcd")):
                replies.append(seconds(lambda labels=labels: robot.label(**labels)))
                time.sleep(0.1)
        yield f"`label`, {len(replies)} calls at 30 Hz", milliseconds(replies, 50, 99)

        image, mask = views(0, np.zeros(1), 1)[0]
        photo = np.resize(image, (3000, 4000, 3))
        times: dict[str, list[float]] = {}

        def timed(what: str, action: Callable[..., object], *arguments: object) -> None:
            times.setdefault(what, []).append(seconds(action, *arguments))

        call = robot.connection.call
        yield "The first `find`", f"{seconds(robot.find):.1f} s"
        for number in range(max(2, round(self.duration))):
            self.show(number % OBJECTS)
            name, start = next(self.names), time.monotonic()
            reports: list[float] = []
            robot.teach(
                name, on_progress=lambda _, r=reports: r.append(time.monotonic()), seconds=1
            )
            times.setdefault("action `teach`, first feedback", []).append(reports[0] - start)
            timed("`confirm`", robot.confirm, robot.look().hypothesis_id)
            timed("`stop`", robot.stop)
            correction = partial(robot.label, next(self.names), not_name=name)
            timed("`label` that corrects a name", correction)
            timed("`undo` of that", robot.undo)
            timed("`alias`", robot.alias, name, f"{name}?")
            timed("`rename`", robot.rename, name, f"{name}!")
            timed("`list_labels`", robot.list_labels)
            timed("`key_views`", lambda: call(srv.KeyViews, "key_views", PATIENCE, label="a"))
            timed("`confusions`", call, srv.Confusions, "confusions", PATIENCE)
            timed("`recognize`", robot.recognize, image, mask)
            timed("`teach_image`", lambda: robot.teach_image(image, next(self.names), mask=mask))
            timed("`undo`", robot.undo)
            lesson = robot.teach_image(image, next(self.names), mask=mask).lesson_id
            timed("`delete`", robot.delete_lesson, lesson)
            timed("`find`, in the camera's frame", robot.find)
            timed("`find`, 12 megapixels", partial(robot.find, image=photo))
            timed("`forget`", robot.forget, f"{name}!")
            timed("`recognize`, 12 megapixels", robot.recognize, photo)
        for what, taken in times.items():
            yield what, milliseconds(taken, 50, 100)
        yield (
            f"`import_memory` of {IMPORTED} objects",
            f"{seconds(robot.import_memory, other):.1f} s",
        )

    def restarts(self, supervisor: Supervisor) -> Iterator[Row]:
        self.settle()
        self.show(0)
        first_nodes = {pid: name for name, pid in reversed(supervisor.pids.items())}
        for pid, name in reversed(first_nodes.items()):
            os.kill(pid, signal.SIGKILL)
            killed = time.time() + 0.1
            if name in STAGES:
                taken, sign = self.answered_since(killed, in_view=True), "next answer"
            else:
                taken = until(lambda n=name, k=killed: self.statuses[n][0] > k)
                sign = "first diagnostics"
            yield f"`{name}` killed, to its {sign}", f"{taken:.1f} s"


def taught(file: Path, numbers: range, profile: str) -> Path:
    with VisualMemory(file, profile) as memory:
        for number in tqdm(numbers, desc="teaching", leave=False, disable=None):
            Tutor(memory).teach(number)
        memory.consolidate()
    return file


def measure(
    objects: int = 100,
    duration: float = 5.0,
    profile: str = "default",
    log: Path | None = None,
    parts: Iterable[str] = PARTS,
) -> Iterator[Row]:
    isolate(range(40, 60))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        file = taught(folder / "memory.db", range(objects), profile)
        camera = stack.enter_context(filming(folder / "bag"))
        camera.rate.value = 1.0  # Out of replay's way.
        frame = replay_frame_seconds(folder / "bag", file)
        yield f"Replay's frame time with {objects} objects", f"{1000 * frame:.1f} ms"
        camera.rate.value = RATE
        output = stack.enter_context((log or folder / "nodes.log").open("a"))
        bench = Bench(camera, stack.enter_context(Client(timeout=PATIENCE)), duration)

        def rows(part: str, single_process: bool) -> Iterator[Row]:
            copy = shutil.copy(file, Path(tempfile.mkdtemp(dir=folder)))
            values = {"short_term_memory": {"memory_file": str(copy)}}
            camera.clip.value = 0
            with Supervisor(
                plan(values=values, single_process=single_process), log=output
            ) as nodes:
                yield "Start to first answer", f"{bench.answered_since(time.time(), True):.1f} s"
                bench.settle()
                if part == "frames":
                    yield from bench.frames(nodes, frame)
                    return
                yield from bench.unusual_frames(frame)
                yield from bench.services(other)
                yield from bench.restarts(nodes)
                stopping = time.monotonic()
            yield "SIGTERM to the last exit", f"{time.monotonic() - stopping:.1f} s"

        for part in parts:
            if part == "services":
                other = taught(folder / "other.db", range(objects, objects + IMPORTED), profile)
            for mode, single_process in MODES.items():
                for what, result in rows(part, single_process):
                    yield f"{what}, {mode}", result


@click.command(help=__doc__)
@click.argument("parts", type=click.Choice(PARTS), nargs=-1)
@click.option("--objects", default=100, show_default=True, help="In the memory at the start.")
@click.option("--duration", default=5.0, show_default=True, help="Seconds for each measure.")
@click.option("--profile", default="default", show_default=True)
@click.option("--log", type=click.Path(path_type=Path), help="Keeps the nodes' output.")
def main(
    parts: tuple[str, ...], objects: int, duration: float, profile: str, log: Path | None
) -> None:
    print_rows(measure(objects, duration, profile, log, dict.fromkeys(parts) or PARTS))


if __name__ == "__main__":
    main()
