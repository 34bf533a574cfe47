"""`cardiod import` and `export`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent.cli.common import (
    commands,
    json_option,
    opened,
    opened_for,
    person_option,
    show,
    slot_owners,
    users_option,
    warn,
)

if TYPE_CHECKING:
    from agent.intake.summary import Summary

KINDS = ("blood-pressure", "heart-rate", "rr", "steps", "sleep", "pauses")


@contextmanager
def _progress() -> Iterator[Callable[["Summary"], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console

    with Console(stderr=True).status("Importing…") as status:
        yield lambda summary: status.update(f"Importing… {summary.files:,} files read")


@commands.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@person_option
@users_option
@json_option
def import_files(
    paths: tuple[Path, ...], person: str | None, users: tuple[tuple[int, str], ...], as_json: bool
) -> None:
    """Import files, folders and archives.

    Files are recognised by their content. Importing one again changes nothing.
    """
    from agent.intake.files import Importer
    from agent.store import people

    with opened() as (store, _), _progress() as progress:
        owners = slot_owners(store, users)
        only_by_slot = person is None and owners and len(people.everyone(store)) > 1
        owner = None if only_by_slot else people.choose(store, person)
        summary = Importer(store, owner, owners).run(paths, progress)
    for remark in summary.warnings + summary.refused:
        warn(remark)
    show(summary, as_json, lambda _: [str(summary)])
    if summary.refused and len(summary.refused) == summary.files:
        sys.exit(1)


@commands.command()
@click.argument("kind", type=click.Choice(KINDS))
@click.option("--format", "form", type=click.Choice(["csv", "json"]), default="csv", show_default=True)
@person_option
def export(kind: str, form: str, person: str | None) -> None:
    """Write one kind of data to standard output, oldest first."""
    from agent.export import TABLES, write_csv, write_json

    with opened_for(person) as (store, owner):
        write = write_csv if form == "csv" else write_json
        write(TABLES[kind], TABLES[kind].rows(store, owner.id), sys.stdout)
