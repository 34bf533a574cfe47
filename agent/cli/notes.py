"""`cardiod note`."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from agent.cli.common import Time, commands, json_option, opened_for, person_option, printable, show

if TYPE_CHECKING:
    from agent.store.notes import Note


def describe(note: Note) -> str:
    kind = "change of treatment: " if note.treatment else ""
    return f"{note.id}  {note.time:%Y-%m-%d %H:%M}  {kind}{' '.join(note.text.split())}"


@commands.group()
def note() -> None:
    """Write down what happened, such as a change of treatment."""


@note.command()
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option("--at", type=Time(), help="When it happened; now by default.")
@click.option("--treatment", is_flag=True, help="A change of treatment: levels and averages start again.")
@person_option
def add(words: tuple[str, ...], at: datetime | None, treatment: bool, person: str | None) -> None:
    """Add a note."""
    from agent.store import notes
    from drivers.zones import in_zone

    with opened_for(person) as (store, owner):
        moment = in_zone(at, owner.zone) if at else datetime.now(owner.zone).replace(microsecond=0)
        click.echo(printable(describe(notes.add(store, owner.id, moment, " ".join(words), treatment))))


@note.command("list")
@person_option
@json_option
def list_notes(person: str | None, as_json: bool) -> None:
    """List notes with their ids, oldest first."""
    from agent.store import notes

    with opened_for(person) as (store, owner):
        found = notes.between(store, owner.id)
    show({"notes": found}, as_json, lambda _: [describe(each) for each in found] or ["No notes."])


@note.command()
@click.argument("note_id", metavar="ID", type=click.IntRange(1, 2**31))
@person_option
def delete(note_id: int, person: str | None) -> None:
    """Delete a note."""
    from agent.store import notes

    with opened_for(person) as (store, owner):
        notes.delete(store, owner.id, note_id)
    click.echo(f"Deleted note {note_id}.")
