"""Shows on standard error how far a long command has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

REDRAW_EVERY_S, LOG_EVERY_S = 0.2, 5
ERASE_LINE = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """At a terminal one line that changes; in a log a line now and then."""
    live = sys.stderr.isatty()
    interval = REDRAW_EVERY_S if live else LOG_EVERY_S
    due = time.monotonic() + interval

    def say(text: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + interval
            click.echo(ERASE_LINE + text if live else text, err=True, nl=not live)

    try:
        yield say
    finally:
        if live:
            click.echo(ERASE_LINE, err=True, nl=False)
