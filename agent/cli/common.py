"""Options and output that the commands share."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from agent.analysis.snapshot import Snapshot
    from agent.settings import Settings
    from agent.store.database import Store
    from agent.store.people import Person


commands = click.Group()  # every module of this package adds its own


@commands.group()
def evaluate() -> None:
    """Score the models on a person's own data, forward in time."""


@commands.group()
def study() -> None:
    """Research: compare groups and train classifiers on a cohort."""


class Time(click.ParamType[datetime]):
    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            self.fail(f"{value!r} is not a time like 2026-03-01T07:30 or 2026-03-01T07:30+01:00.", param, ctx)
        if not 1970 < moment.year < 2200:
            self.fail(f"the year {moment.year} is out of range.", param, ctx)
        return moment


class SlotOwner(click.ParamType[tuple[int, str]]):
    name = "slot=person"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[int, str]:
        slot, _, name = value.partition("=")
        if not (slot.isdecimal() and len(slot) <= 5 and name):
            self.fail(f"{value!r} is not like 1=anna.", param, ctx)
        return int(slot), name


class PlotFile(click.ParamType[Path]):
    name = "file"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if Path(value).suffix.lower() not in (".png", ".svg", ".pdf"):
            self.fail("must end in .png, .svg or .pdf.", param, ctx)
        return Path(value)


person_option = click.option("--person", metavar="NAME", help="Needed when there is more than one person.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
at_option = click.option("--at", type=Time(), help="The result as at this time, from earlier data only.")
users_option = click.option("--user", "users", type=SlotOwner(), multiple=True, help="Whose a user slot is.")


@contextmanager
def opened() -> Iterator[tuple[Store, Settings]]:
    from agent.settings import load_settings
    from agent.store.database import Store

    settings = load_settings()
    with Store(settings.data.path) as store:
        yield store, settings


@contextmanager
def opened_for(name: str | None) -> Iterator[tuple[Store, Person]]:
    from agent.store import people

    with opened() as (store, _):
        yield store, people.choose(store, name)


@contextmanager
def snapshot_of(name: str | None, at: datetime | None = None) -> Iterator[Snapshot]:
    from agent.analysis.snapshot import Snapshot
    from agent.store import people
    from drivers.zones import in_zone

    with opened() as (store, settings):
        person = people.choose(store, name)
        when = in_zone(at, person.zone).timestamp() if at else time.time()
        yield Snapshot(store, settings, person, when, live=at is None)


def slot_owners(store: Store, users: Iterable[tuple[int, str]]) -> dict[int, Person]:
    from agent.store import people

    owners: dict[int, Person] = {}
    for slot, name in users:
        owner = people.choose(store, name)
        if owners.setdefault(slot, owner) != owner:
            raise click.UsageError(f"User slot {slot} is given to two people.")
    return owners


def show[T](result: T, as_json: bool, for_people: Callable[[T], Iterable[str]]) -> None:
    import msgspec

    if as_json:
        click.echo(msgspec.json.encode(result))
        return
    for line in for_people(result):
        click.echo(printable(line))
    if needs := getattr(result, "needs", None):
        click.echo(f"Not enough data. Needed: {needs}")


def warn(text: object) -> None:
    click.echo(printable(str(text)), err=True)


def printable(text: str) -> str:
    """Names of files and devices are other people's text, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def log_to_stderr(level: str) -> None:
    import logging

    logging.basicConfig(level="WARNING", format="%(levelname)s %(message)s")
    for package in ("agent", "drivers"):
        logging.getLogger(package).setLevel(level)
