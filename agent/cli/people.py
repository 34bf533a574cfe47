"""`cardiod person`."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any

import click

from agent.cli.common import commands, json_option, opened, show, warn
from agent.errors import Failure

NOBODY = "Nobody yet. Start with `cardiod person add NAME`."
FACTS = {
    "slug": "topics under {slug}/",
    "timezone": "{timezone}",
    "born": "born {born}",
    "sex": "{sex}",
    "height_cm": "{height_cm:g} cm",
    "weight_kg": "{weight_kg:g} kg",
    "pregnant": "pregnant",
    "beta_blockers": "on beta-blockers",
    "target_systolic": "target {target_systolic:g}/{target_diastolic:g}",
}


def _zone(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    from zoneinfo import ZoneInfo

    try:
        return name and ZoneInfo(name).key
    except KeyError, ValueError, OSError:
        raise click.BadParameter(f"{name!r} is not a time zone like Europe/Paris.") from None


def _birthday(_context: click.Context, _option: click.Parameter, born: datetime | None) -> str | None:
    if born and not date(1900, 1, 1) <= born.date() <= date.today():
        raise click.BadParameter("it must lie between 1900 and today.")
    return born.date().isoformat() if born else None


def _target(_context: click.Context, _option: click.Parameter, text: str | None) -> dict[str, Any] | None:
    if text is None:
        return None
    if text.lower() == "none":
        return {"target_systolic": None, "target_diastolic": None}
    systolic, _, diastolic = (part.strip() for part in text.partition("/"))
    if not (systolic.isdecimal() and diastolic.isdecimal()):
        raise click.BadParameter(f"{text!r} is not like 130/80.")
    if not (90 <= int(systolic) <= 180 and 50 <= int(diastolic) <= 110 and int(diastolic) < int(systolic)):
        raise click.BadParameter("it must lie between 90/50 and 180/110, with the systolic first.")
    return {"target_systolic": int(systolic), "target_diastolic": int(diastolic)}


def details_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--born", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", callback=_birthday),
        click.option("--sex", type=click.Choice(["female", "male"], case_sensitive=False)),
        click.option("--height", "height_cm", type=click.FloatRange(50, 260), metavar="CM"),
        click.option("--weight", "weight_kg", type=click.FloatRange(10, 400), metavar="KG"),
        click.option("--timezone", metavar="ZONE", callback=_zone, help="The system's by default."),
        click.option(
            "--pregnant/--not-pregnant", default=None, help="Alerts from 140/90; no category or advice."
        ),
        click.option(
            "--beta-blockers/--no-beta-blockers", default=None, help="They lower maximum heart rate."
        ),
        click.option(
            "--target",
            metavar="130/80|none",
            callback=_target,
            help="A clinician's target for home pressure.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _given(details: dict[str, Any]) -> dict[str, Any]:
    target = details.pop("target") or {}
    return {key: value for key, value in details.items() if value is not None} | target


@commands.group()
def person() -> None:
    """Add, change, list and remove people."""


@person.command()
@click.argument("name")
@details_options
def add(name: str, **details: Any) -> None:
    """Add a person."""
    from agent.store import people

    with opened() as (store, _):
        added = people.add(store, name, **_given(details))
    click.echo(
        f"Added {added.name}, in the time zone {added.timezone}. Their topics are under {added.slug}/."
    )


@person.command("set")
@click.argument("who", metavar="[NAME]", required=False)
@click.option("--name", metavar="NEW", help="Their topics keep the old one.")
@details_options
def set_details(who: str | None, **details: Any) -> None:
    """Change a person's details."""
    from agent.store import people

    if not (changes := _given(details)):
        raise click.UsageError("Give at least one detail to change.")
    with opened() as (store, _):
        if who is None and len(everyone := people.everyone(store)) > 1:
            raise click.UsageError(f"Give the NAME of one of: {', '.join(each.name for each in everyone)}.")
        people.update(store, people.choose(store, who), **changes)


@person.command("list")
@json_option
def list_people(as_json: bool) -> None:
    """List the people."""
    import msgspec

    from agent.store import people

    with opened() as (store, _):
        everyone = [msgspec.structs.asdict(each) for each in people.everyone(store)]
    internal = ("id", "revision", "due_revision")
    listed = [{key: value for key, value in each.items() if key not in internal} for each in everyone]

    show({"people": listed}, as_json, lambda _: [_describe(each) for each in listed] or [NOBODY])


def _describe(details: dict[str, Any]) -> str:
    facts = [wording.format_map(details) for key, wording in FACTS.items() if details[key]]
    return f"{details['name']}: {', '.join(facts)}"


@person.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
def remove(name: str, yes: bool) -> None:
    """Erase a person and all their data."""
    from agent.erasure import erase
    from agent.store import people

    with opened() as (store, settings):
        if not (found := people.find(store, name)):
            raise Failure(f"There is nobody called {name!r}.")
        if not yes:
            click.confirm(f"Erase {found.name} and all their data, for good?", abort=True, err=True)
        for remark in erase(store, settings, found):
            warn(remark)
    click.echo(f"Removed {found.name}.")
