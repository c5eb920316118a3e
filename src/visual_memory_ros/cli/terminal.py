"""Printing beside a progress bar, with no control characters from other people's file names."""

import sys

import click


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def say(line: str, err: bool = False) -> None:
    from tqdm import tqdm

    with tqdm.external_write_mode(sys.stderr if err else sys.stdout):
        click.echo(line, err=err)


def complain(error: Exception) -> None:
    """An error that does not end the command."""
    say(f"Error: {printable(str(error))}", err=True)
