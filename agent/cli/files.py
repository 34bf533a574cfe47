"""`cardiod import` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from agent.cli.progress import progress_line

if TYPE_CHECKING:
    from agent.intake.summary import Summary

KINDS = ("blood-pressure", "heart-rate", "rr", "steps", "sleep", "pauses")
MOST_REMARKS = 30


def _so_far(summary: Summary) -> str:
    return f"Importing: {summary.files:,} files and {sum(summary.taken.values()):,} values so far"


def _roles(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, ...]:
    if text is None:
        return ()
    from drivers.exports.columns import ROLES

    roles = tuple(role.strip().lower() or "-" for role in text.split(","))
    if unknown := [role for role in roles if role not in ROLES]:
        raise click.BadParameter(f"{unknown[0]!r} is none of {', '.join(ROLES)}.")
    return roles


def _language(_: click.Context, __: click.Parameter, code: str | None) -> str | None:
    from drivers.exports.words import LANGUAGES

    if code is not None and code not in LANGUAGES:
        raise click.BadParameter(f"{code!r} is none of {', '.join(LANGUAGES)}.")
    return code


@commands.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@person_option
@users_option
@click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="The order in dates like 01/02/2025.")
@click.option(
    "--columns",
    metavar="NAMES",
    callback=_roles,
    help="A pressure table's columns in order, as in date,time,systolic,diastolic,-,pulse.",
)
@click.option("--language", metavar="CODE", callback=_language, help="The language of month names, as in pl.")
@json_option
def import_files(
    paths: tuple[Path, ...],
    person: str | None,
    users: tuple[tuple[int, str], ...],
    as_json: bool,
    **choices: Any,
) -> None:
    """Import files, folders and archives.

    Files are recognised by their content. Importing one again changes nothing.
    """
    from dataclasses import replace

    from agent.intake.files import Importer
    from agent.store import people

    with opened() as (store, _), progress_line() as say:
        owners = slot_owners(store, users)
        only_by_slot = person is None and owners and len(people.everyone(store)) > 1
        importer = Importer(store, None if only_by_slot else people.choose(store, person), owners)
        importer.options = replace(importer.options, **choices)
        summary = importer.run(paths, lambda summary: say(_so_far(summary)))
    for remarks in (summary.warnings, summary.refused):
        for remark in remarks[:MOST_REMARKS]:
            warn(remark)
        if len(remarks) > MOST_REMARKS:
            warn(f"… and {len(remarks) - MOST_REMARKS:,} more like these; --json lists them all.")
    show(summary, as_json, lambda _: [str(summary)])
    if summary.refused and not (summary.imported or summary.already_known):
        sys.exit(1)


@commands.command()
@click.argument("kind", type=click.Choice(KINDS), metavar="KIND")
@click.option(
    "--format", "form", type=click.Choice(["csv", "json", "fhir"]), default="csv", show_default=True
)
@person_option
def export(kind: str, form: str, person: str | None) -> None:
    """Write one kind of data to standard output, oldest first.

    KIND is blood-pressure, heart-rate, rr, steps, sleep or pauses.
    """
    from agent.export import TABLES, write_csv, write_json

    if form == "fhir":
        _export_fhir(kind, person)
        return
    with opened_for(person) as (store, owner):
        write = write_csv if form == "csv" else write_json
        write(TABLES[kind], TABLES[kind].rows(store, owner.id), sys.stdout)


def _export_fhir(kind: str, person: str | None) -> None:
    from agent import fhir
    from agent.store import pressure

    if kind not in fhir.KINDS:
        raise click.UsageError(f"Only {' and '.join(fhir.KINDS)} can be exported as FHIR.")
    with opened_for(person) as (store, owner):
        fhir.write_bundle(store, owner, kind, sys.stdout.buffer)
        total, timed = pressure.count(store, owner.id)
    if kind == "blood-pressure" and total > timed:
        warn(f"Left out {total - timed} reading(s) without a trusted time, which FHIR requires.")
