"""Kills a process at random moments of its work, and checks the memory that it leaves."""

import multiprocessing
import random
import tempfile
import time
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import click
import cv2
import numpy as np
from tqdm import trange

from visual_memory_ros import VisualMemory
from visual_memory_ros.simulation.portrait import portrait
from visual_memory_ros.simulation.things import solid

IMPORTED = {"imported 1", "imported 2", "imported 3"}
MOST_NAMES = 12


def teach(memory: VisualMemory, name: str, seed: int) -> None:
    rng = np.random.default_rng(seed)
    images, masks = zip(*(portrait(solid(seed), rng) for _ in range(4)), strict=True)
    memory.teach(images, name, [f"kind {seed % 3}"], masks)


def work(path: Path, export: Path, seed: int, pipe: Connection) -> None:
    """Says before each operation which names it will leave, and afterwards that it is done."""
    rng = random.Random(seed)
    memory = VisualMemory(path)
    while True:
        names = set(memory.names)
        operation = rng.choice(["teach", "teach", "consolidate", "forget", "import"])
        if len(names) > MOST_NAMES or (operation == "import" and names & IMPORTED):
            operation = "forget"
        if operation == "forget" and names:
            name = rng.choice(sorted(names & IMPORTED or names))
            pipe.send((operation, names - {name}))
            memory.forget(name)
        elif operation == "import":
            pipe.send((operation, names | IMPORTED))
            memory.learn_from(export)
        elif operation == "consolidate":
            pipe.send((operation, names))
            memory.consolidate()
        else:
            number = rng.randrange(10**6)
            pipe.send(("teach", names | {f"thing {number}"}))
            teach(memory, f"thing {number}", number)
        pipe.send(None)


def kill_repeatedly(folder: Path, kills: int, seed: int) -> Counter[str]:
    """Raises if a file does not hold what was acknowledged; else counts what the kills hit."""
    cv2.setNumThreads(1)  # A child could inherit the lock of OpenCV's pool, held for good.
    path, export = folder / "memory.db", folder / "export.db"
    with VisualMemory(export) as memory:
        for number, name in enumerate(sorted(IMPORTED)):
            teach(memory, name, number)
        memory.consolidate()
    rng, context = random.Random(seed), multiprocessing.get_context("fork")
    names: set[str] = set()
    hit: Counter[str] = Counter()
    for _ in trange(kills, desc="kills", disable=None):
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(target=work, args=(path, export, rng.getrandbits(32), sender))
        child.start()
        sender.close()
        # Aimed at a random operation and then at its commit, which is a sliver of the time.
        messages = [receiver.recv() for _ in range(2 * rng.randrange(6) + 1)]
        if rng.random() < 0.5:
            journal, deadline = Path(f"{path}-journal"), time.monotonic() + 2
            while not journal.exists() and time.monotonic() < deadline:
                time.sleep(0.0001)
            time.sleep(rng.uniform(0, 0.004))
        else:
            time.sleep(rng.uniform(0, 0.04))
        child.kill()
        child.join()
        with suppress(EOFError):
            while True:
                messages.append(receiver.recv())

        operation, under_way = "between operations", names
        for message in messages:
            if message is None:
                operation, names = "between operations", under_way
            else:
                operation, under_way = message
        hit[operation] += 1
        hit["left an unfinished commit"] += Path(f"{path}-journal").exists()
        with VisualMemory.copy_of(path) as memory:
            found = set(memory.names)
            if found not in (names, under_way):
                raise AssertionError(f"a kill in {operation} left {found}, not {names}")
            if not all(memory.core.key_views(name, 1) for name in found):
                raise AssertionError(f"a kill in {operation} left a name without views")
            memory.recognize(*portrait(solid(0), np.random.default_rng(0)))
        names = found
    return hit


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(kills: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        hit = kill_repeatedly(Path(folder), kills, seed)
    print(f"The file held every acknowledged lesson after each of {kills} kills.")
    for moment, count in sorted(hit.items()):
        print(f"{count:5} {moment}")


if __name__ == "__main__":
    main()
