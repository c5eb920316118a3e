"""`visual-memory train`: makes what ships with the package, from the simulator's images."""

import click


@click.group()
def command() -> None:
    """Make the feature detectors and priors that ship with the package."""
