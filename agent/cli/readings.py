"""`cardiod bp`: typing a reading in, and corrections."""

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

import click

from agent.cli.common import (
    Time,
    at_option,
    commands,
    json_option,
    opened,
    opened_for,
    person_option,
    show,
    snapshot_of,
)
from agent.cli.devices import bluetooth_address
from agent.errors import Failure

if TYPE_CHECKING:
    from agent.analysis.home_pressure import HomePressure
    from agent.store.pressure import Reading


HIGHEST_PULSE = 250


def describe(reading: Reading) -> str:
    when = (
        f"{reading.time:%Y-%m-%d %H:%M}"
        if reading.time
        else f"time unknown, arrived {reading.received:%Y-%m-%d %H:%M}"
    )
    pulse = f"pulse {reading.pulse:.0f}" if reading.pulse else ""
    return "  ".join(
        filter(None, [when, f"{reading.systolic:.0f}/{reading.diastolic:.0f}", pulse, reading.flags])
    )


def _whole_number(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 3 and 20 <= int(text) <= 300):
        raise click.UsageError(f"{text!r} is not a whole number from 20 to 300.")
    return int(text)


@commands.group()
def bp() -> None:
    """Type in, list, average and correct blood-pressure readings."""


@bp.command()
@click.argument("values", nargs=-1, required=True, metavar="SYSTOLIC DIASTOLIC [PULSE]")
@click.option("--pulse", type=click.IntRange(20, HIGHEST_PULSE), help="In beats a minute.")
@click.option("--at", type=Time(), help="When it was measured; now by default.")
@person_option
def add(values: tuple[str, ...], pulse: int | None, at: datetime | None, person: str | None) -> None:
    """Type a reading in, as `128 82 64` or `128/82`."""
    from agent.intake import typed

    numbers = [_whole_number(text) for text in " ".join(values).replace("/", " ").split()]
    if len(numbers) not in ((2,) if pulse else (2, 3)):
        raise click.UsageError("Give the systolic and the diastolic pressure, and the pulse if you have it.")
    systolic, diastolic, *third = numbers
    if third and (pulse := third[0]) > HIGHEST_PULSE:
        raise click.UsageError(f"{pulse} is no plausible pulse.")
    with opened_for(person) as (store, owner):
        reading, alert = typed.add(store, owner, at, systolic, diastolic, pulse)
    click.echo(f"{reading.id}  {describe(reading)}")
    if alert:
        click.echo(alert)


@bp.command("list")
@click.option("--unassigned", is_flag=True, help="Readings that wait for an owner.")
@person_option
@json_option
def list_readings(unassigned: bool, person: str | None, as_json: bool) -> None:
    """List readings with their ids, oldest first."""
    from agent.store import people, pressure

    with opened() as (store, _):
        found = pressure.readings(store, None if unassigned else people.choose(store, person).id)
    show(
        {"readings": found},
        as_json,
        lambda _: [f"{each.id}  {describe(each)}" for each in found] or ["No readings."],
    )


@bp.command()
@at_option
@person_option
@json_option
def average(at: datetime | None, person: str | None, as_json: bool) -> None:
    """Show the last 7 days' averages and their category."""
    from agent.analysis.home_pressure import home_pressure

    with snapshot_of(person, at) as snapshot:
        show(home_pressure(snapshot), as_json, average_lines)


def average_lines(result: HomePressure) -> Iterator[str]:
    for name, each in (("7-day", result.average), ("Morning", result.morning), ("Evening", result.evening)):
        if each:
            yield f"{name} average {each.systolic:.1f}/{each.diastolic:.1f} mmHg ({each.readings} readings)"
    if result.category:
        yield f"The 7-day average is {result.category} ({result.scheme})."
    if result.no_category:
        yield result.no_category


@bp.command()
@click.argument("ids", nargs=-1, required=True)
def delete(ids: tuple[str, ...]) -> None:
    """Delete readings. They stay deleted when a cuff or a file brings them again."""
    from agent.store import pressure

    with opened() as (store, _), store.write():
        for reading_id in set(ids):
            pressure.delete(store, reading_id)
    click.echo(f"Deleted {len(set(ids))} reading(s).")


@bp.command()
@click.argument("ids", nargs=-1)
@click.option("--device", metavar="ADDRESS", callback=bluetooth_address, help="With --slot: the cuff.")
@click.option(
    "--slot", type=click.IntRange(0, 255), help="Claim this user slot, for past and future readings."
)
@person_option
def assign(ids: tuple[str, ...], device: str | None, slot: int | None, person: str | None) -> None:
    """Give readings, or a cuff's whole user slot, to a person."""
    from agent.intake import cuff
    from agent.store import devices, pressure

    if (device is None) != (slot is None) or not (ids or device):
        raise click.UsageError("Give reading ids, or both --device and --slot.")
    with opened_for(person) as (store, owner), store.write():
        count = len(set(ids))
        for reading_id in set(ids):
            cuff.claim(store, pressure.of_reading(store, reading_id), owner)
        if device and slot is not None:
            if not devices.find(store, device):
                raise Failure(f"{device} is not paired.")
            count += cuff.claim_slot(store, device, slot, owner)
    click.echo(f"Gave {count} reading(s) to {owner.name}.")
