"""Several nodes in one process: `single_process --node NAME [-p NAME:=VALUE]… --node …`."""

import sys
from itertools import takewhile
from pkgutil import resolve_name

from visual_memory_ros.bringup.table import NODES, PACKAGE, REFUSED
from visual_memory_ros.ros.process import run_together
from visual_memory_ros.ros.runtime import Life, StageNode


def _make_node(life: Life) -> StageNode:
    """Imports it only now, so that a node which recognition does not need fails alone."""
    class_name = f"{life.name.title().replace('_', '')}Node"
    node: StageNode = resolve_name(f"{PACKAGE}.nodes.{life.name}:{class_name}")(life)
    return node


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
    run_together(arguments, _make_node)


if __name__ == "__main__":
    main()
