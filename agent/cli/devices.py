"""`cardiod scan`, `pair` and `unpair`."""

import re
import sys

import click

from agent.cli.common import (
    commands,
    json_option,
    opened,
    person_option,
    printable,
    show,
    slot_owners,
    users_option,
    warn,
)
from agent.errors import Failure


def bluetooth_address(_context: click.Context, _parameter: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[0-9A-Fa-f]{2}([:-][0-9A-Fa-f]{2}){5}", text):
        raise click.BadParameter(
            f"{text!r} is not an address like A4:C1:38:00:11:22. `cardiod scan` lists them."
        )
    return text and text.upper().replace("-", ":")


address_argument = click.argument("address", callback=bluetooth_address)


@commands.command()
@click.option(
    "--seconds", type=click.FloatRange(0, 600), default=8, show_default=True, help="How long to listen."
)
@click.option("--all", "everything", is_flag=True, help="Also devices that do not say what they are.")
@json_option
def scan(seconds: float, everything: bool, as_json: bool) -> None:
    """List the straps and cuffs nearby."""
    import asyncio

    from agent.settings import load_settings
    from drivers.ble import discovery
    from drivers.ble.radio import RADIO_ERRORS, Radio, explain

    try:
        heard = asyncio.run(discovery.scan(Radio(load_settings().bluetooth.adapter), seconds))
    except RADIO_ERRORS as error:
        raise Failure(f"Bluetooth is unavailable: {explain(error)}.") from None
    found = [each for each in heard if each.kind or everything]
    lines = [
        f"{each.address}  {each.kind or '?':5}  {each.rssi:4} dBm  {each.model or each.name or ''}"
        for each in found
    ]
    nothing = f"No strap or cuff among {len(heard)} device(s). Wake yours up, or try --all."
    show({"devices": found}, as_json, lambda _: lines or [nothing])


@commands.command()
@address_argument
@person_option
@users_option
@click.option("--shared", is_flag=True, help="Several people use one slot: readings wait to be claimed.")
@click.option("--passkey", type=click.IntRange(0, 999_999), help="The six digits that the cuff shows.")
@click.option("--model", help="An Omron's model, such as HEM-7155T, if it does not say so itself.")
@click.option("--set-clock", is_flag=True, help="Keep an Omron's clock right by writing to its memory.")
@click.option("--with-watch/--no-watch", default=None, help="Whether a watch uses this strap too.")
def pair(
    address: str,
    person: str | None,
    users: tuple[tuple[int, str], ...],
    shared: bool,
    passkey: int | None,
    model: str | None,
    set_clock: bool,
    with_watch: bool | None,
) -> None:
    """Pair a strap or a cuff."""
    import asyncio

    from agent.intake import pairing
    from agent.store import people
    from drivers.ble.radio import Radio

    at_terminal = sys.stdin.isatty()

    async def ask_passkey() -> int | None:
        if passkey is not None or not at_terminal:
            return passkey
        question, digits = "The passkey on the cuff's display", click.IntRange(0, 999_999)
        return int(await asyncio.to_thread(lambda: click.prompt(question, type=digits, err=True)))

    def confirm(question: str, default: bool) -> bool:
        return click.confirm(question, default, err=True)

    with opened() as (store, settings):
        owners = slot_owners(store, users)
        # With slots named or a shared cuff, nobody needs to be the one whom it is paired for.
        ownerless = person is None and (users or shared) and len(people.everyone(store)) > 1
        request = pairing.Request(
            address=address,
            person=None if ownerless else people.choose(store, person),
            users=owners,
            shared=shared,
            ask_passkey=ask_passkey,
            model=pairing.model_named(model) if model else None,
            set_clock=set_clock,
            with_watch=with_watch,
            confirm=confirm if at_terminal else None,
            tell=warn,
        )
        warn(f"Looking for {address}…")
        device = asyncio.run(pairing.pair(store, Radio(settings.bluetooth.adapter), request))
    name = device.model or device.name
    click.echo(printable(f"Paired the {device.kind} {name}. The daemon reads it from now on."))


@commands.command()
@address_argument
def unpair(address: str) -> None:
    """Forget a device. Its readings stay."""
    import asyncio

    from agent.intake import pairing
    from drivers.ble.radio import Radio

    with opened() as (store, settings):
        if trouble := asyncio.run(pairing.unpair(store, Radio(settings.bluetooth.adapter), address)):
            warn(f"The system may still hold its bond: {trouble}.")
    click.echo(f"Unpaired {address}.")
