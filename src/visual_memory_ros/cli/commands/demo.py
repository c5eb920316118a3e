"""`visual-memory demo`"""

import random
import signal
import sys
import tempfile
from pathlib import Path

import click

from visual_memory_ros.errors import VisualMemoryError
from visual_memory_ros.profiles import DEFAULT, PROFILES

DOMAINS = range(60, 100)
LOG_TAIL = 20


@click.command()
@click.option("--stay", is_flag=True, help="Keep running afterwards, with the dashboard.")
@click.option(
    "--profile", type=click.Choice(list(PROFILES)), default=DEFAULT.name, show_default=True
)
@click.option("--single-process", is_flag=True, help="Run the nodes in one process.")
def command(stay: bool, profile: str, single_process: bool) -> None:
    """Start the real nodes and the simulator, teach them, and test what they learnt.

    It runs in a ROS domain of its own, on this host only, with a memory that it throws away.
    """
    from visual_memory_ros.bringup.isolation import isolate
    from visual_memory_ros.bringup.plan import plan
    from visual_memory_ros.bringup.shipped import preset_file
    from visual_memory_ros.bringup.supervisor import Supervisor
    from visual_memory_ros.bringup.table import DEFAULT_NODES
    from visual_memory_ros.dashboard.address import free_port, url
    from visual_memory_ros.features.extractor import Extractor

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    Extractor(PROFILES[profile])  # Fetches the model here, where its errors are seen.
    domain = isolate(random.sample(DOMAINS, len(DOMAINS)))
    click.echo(f"Starting the nodes with ROS_DOMAIN_ID={domain}; the first run compiles them.")
    port = free_port()
    page = url("127.0.0.1", port)
    if stay:
        click.echo(f"Watch at {page}")
    with tempfile.TemporaryDirectory(prefix="visual-memory-demo-") as folder:
        log_file, memory_file = Path(folder, "nodes.log"), Path(folder, "memory.db")
        nodes = plan(
            [*DEFAULT_NODES, "simulator", *(["dashboard"] if stay else [])],
            {
                "short_term_memory": {"memory_file": str(memory_file), "profile": profile},
                "dashboard": {"port": port},
            },
            [preset_file("simulation")],
            single_process=single_process,
        )
        with log_file.open("a") as log, Supervisor(nodes, log=log) as supervisor:
            from visual_memory_ros.cli.scripted_tutor import PATIENCE, ScriptedTutor
            from visual_memory_ros.client import Client

            try:
                with Client(timeout=PATIENCE) as robot:
                    ScriptedTutor(robot, click.echo, supervisor.check).run()
                if stay:
                    click.echo(
                        f"\nYour turn: choose what to show and teach at {page}. Ctrl-C ends."
                    )
                    for number in (signal.SIGINT, signal.SIGTERM):
                        signal.signal(number, lambda *_: supervisor.stop())
                    supervisor.wait()
            except VisualMemoryError:
                tail = log_file.read_text(errors="replace").splitlines()[-LOG_TAIL:]
                click.echo("\n".join(["The nodes' log ends:", *tail]), err=True)
                raise
