"""Several nodes in one process: `single_process --node NAME [-p NAME:=VALUE]… --node …`."""

import sys
from contextlib import suppress
from itertools import takewhile
from pkgutil import resolve_name

from visual_memory_ros.bringup.table import NODES, PACKAGE, REFUSED
from visual_memory_ros.ros.process import run_together
from visual_memory_ros.ros.runtime import StageNode


def _node_class(name: str) -> type[StageNode]:
    found: type[StageNode] = resolve_name(
        f"{PACKAGE}.nodes.{name}:{name.title().replace('_', '')}Node"
    )
    return found


def main() -> None:
    arguments: dict[str, list[str]] = {}
    words, name = takewhile(lambda word: word != "--ros-args", sys.argv[1:]), ""
    for word in words:
        if word == "--node":
            arguments.setdefault(name := next(words, ""), [])
        else:
            arguments.setdefault(name, []).append(word)
    if not arguments or arguments.keys() - NODES.keys():
        print(f"Error: give --node NAME for each node, from {', '.join(NODES)}", file=sys.stderr)
        sys.exit(REFUSED)
    for name in arguments:  # Before any node begins to wait for another.
        with suppress(Exception):  # It fails again as that node starts, and then fails alone.
            _node_class(name)
    run_together(arguments, lambda life: _node_class(life.name)(life))


if __name__ == "__main__":
    main()
