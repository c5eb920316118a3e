"""The order in which people expect names."""

import re


def natural_order(name: str) -> tuple[str, str]:
    """A sort key that puts `part_9` before `part_10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold()), name
