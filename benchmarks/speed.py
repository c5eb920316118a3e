"""All the speed tables, from simulated input. Let nothing else run meanwhile."""

import tempfile
from pathlib import Path

import click

from benchmarks import commands, replay_speed, scale
from benchmarks.table import one_core, print_rows

TABLES = ("replay", "scale", "commands", "live")


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice(TABLES))
def main(tables: tuple[str, ...]) -> None:
    for table in tables or TABLES:
        click.echo(f"\n## {table}\n")
        if table == "live":
            from benchmarks import live  # The only one that needs ROS.

            print_rows(live.measure())
            continue
        with tempfile.TemporaryDirectory() as name, one_core():
            folder = Path(name)
            if table == "replay":
                print_rows(replay_speed.measure(replay_speed.simulated(folder, 40), folder))
            else:
                print_rows((scale if table == "scale" else commands).measure(folder))


if __name__ == "__main__":
    main()
