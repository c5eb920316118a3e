"""What the speed benchmarks share."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import perf_counter

Row = tuple[str, str]


def print_rows(rows: Iterable[Row]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print("| Measure | Result |\n|---|---|", flush=True)
    for measure, result in rows:
        print(f"| {measure} | {result} |", flush=True)


@contextmanager
def one_core() -> Iterator[None]:
    """For this process and those that it starts."""
    from threadpoolctl import threadpool_limits

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        os.sched_setaffinity(0, cores)


def process_seconds(module: str, *arguments: object) -> float:
    """The wall time of `python -m MODULE`, from start to exit."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    start = perf_counter()
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise RuntimeError(f"{' '.join(command[:6])} failed:\n{finished.stderr}")
    return perf_counter() - start


def product_seconds(*arguments: object) -> float:
    return process_seconds("visual_memory_ros", *arguments)
