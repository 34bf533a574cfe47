"""`cardiod garmin`."""

from pathlib import Path

import click

from agent.cli.common import commands, json_option, opened, opened_for, person_option, printable, show
from agent.errors import Failure


@commands.group()
def garmin() -> None:
    """Garmins that are plugged in by USB, and whose each is."""


@garmin.command("list")
@json_option
def list_watches(as_json: bool) -> None:
    """List the Garmins that have been plugged in."""
    from agent.store import people, watches

    with opened() as (store, _):
        names: dict[int | None, str] = {person.id: person.name for person in people.everyone(store)}
        found = [
            {"serial": watch.serial, "model": watch.model, "person": names.get(watch.person_id)}
            for watch in watches.known(store)
        ]
    lines = [f"{each['serial']}  {each['model']}: {each['person'] or 'no owner'}" for each in found]
    show({"garmins": found}, as_json, lambda _: lines or ["No Garmin has been plugged in yet."])


@garmin.command()
@click.argument("serial", type=click.IntRange(1, 2**32), required=False, metavar="[SERIAL]")
@person_option
def claim(serial: int | None, person: str | None) -> None:
    """Say whose a Garmin is. SERIAL can be left out while just one has no owner."""
    from agent.intake import garmin
    from agent.store import watches

    with opened_for(person) as (store, owner):
        ownerless = [watch.serial for watch in watches.known(store) if watch.person_id is None]
        if serial is None and len(ownerless) != 1:
            raise click.UsageError(
                "Give its serial number. Once it has been plugged in, `cardiod garmin list` shows it."
            )
        garmin.claim(store, str(serial or ownerless[0]), owner)
    click.echo(f"Its files go to {owner.name} whenever it is plugged in. Plug it in again now.")


@garmin.command()
@click.argument("serial")
def forget(serial: str) -> None:
    """Stop copying from a Garmin. Its data stays."""
    from agent.intake import garmin

    with opened() as (store, _):
        if not garmin.forget(store, serial):
            raise Failure(f"No Garmin has the serial number {serial!r}. `cardiod garmin list` shows them.")


@garmin.command()
@click.argument("mount", type=click.Path(exists=True, file_okay=False, path_type=Path))
def copy(mount: Path) -> None:
    """Copy a mounted Garmin's new files to its owner's inbox. An installed cardiod does this by itself."""
    from agent.intake.garmin import copy_new_files

    with opened() as (store, _):
        owner, copied = copy_new_files(store, mount)
    click.echo(printable(f"Copied {copied} new file(s) to the inbox of {owner.name}."))
