"""`cardiod doctor`, `backup`, `restore` and `replay`."""

import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from agent.cli.common import Time, commands, json_option, opened, show, warn

CHECKS = ("adapter", "permissions", "clock", "disk", "database", "broker", "backups", "daemon")


@commands.command()
@click.argument("checks", nargs=-1, type=click.Choice(CHECKS), metavar="[CHECK]...")
@json_option
def doctor(checks: tuple[str, ...], as_json: bool) -> None:
    """Check the installation, and say how to mend each fault.

    The checks are adapter, permissions, clock, disk, database, broker, backups and daemon; all by default.
    The exit status is 1 if one has failed.
    """
    from agent.doctor import examine
    from agent.settings import load_settings

    findings = list(examine(load_settings(), checks or CHECKS))
    well = all(finding.status != "failed" for finding in findings)

    def lines(_: object) -> Iterator[str]:
        for finding in findings:
            yield f"{finding.status:8} {finding.check:12} {finding.text}"
            if finding.remedy:
                yield f"{'':22}{finding.remedy}"

    show({"ok": well, "checks": findings}, as_json, lines)
    sys.exit(0 if well else 1)


@commands.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE even if it is no backup of this database.")
def backup(file: Path, force: bool) -> None:
    """Write a checked copy of the database. The daemon can keep running."""
    from agent import backups

    with opened() as (store, _):
        backups.make(store, file, force=force)
    click.echo(f"Wrote {file} ({file.stat().st_size / 2**20:,.1f} MiB).")


@commands.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@click.option("--force", is_flag=True, help="Also over newer data or a damaged database, which is put aside.")
def restore(file: Path, force: bool) -> None:
    """Check a backup, and put it in the database's place. Stop the daemon first."""
    from agent import backups
    from agent.settings import load_settings

    if aside := backups.restore(load_settings(), file, force=force):
        warn(f"The replaced database is kept as {aside}.")
    click.echo(f"Restored {file}.")


@commands.command()
@click.option("--since", type=Time(), required=True, help="Readings taken or received from this time on.")
@click.option("--person", metavar="NAME", help="Everyone's by default, and those without an owner.")
@json_option
def replay(since: datetime, person: str | None, as_json: bool) -> None:
    """Publish cuff readings again, under the same ids."""
    from agent.instance import daemon_is_running
    from agent.replay import replay
    from agent.store import people

    with opened() as (store, _):
        everyone = [*(each.id for each in people.everyone(store)), None]
        whose = [people.choose(store, person).id] if person else everyone
        queued = sum(replay(store, person_id, since) for person_id in whose)
        if queued and not daemon_is_running(store.folder):
            warn("The daemon is not running. It sends them when it starts.")
    show({"queued": queued}, as_json, lambda _: [f"Queued {queued} reading(s) for the broker."])
