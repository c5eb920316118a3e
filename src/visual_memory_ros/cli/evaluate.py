"""`visual-memory evaluate`: the papers' experiments, and the same measures on a user's data."""

import click


@click.group()
def command() -> None:
    """Run the papers' experiments, or your own."""
