"""`cardiod run` and `status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from agent.cli.common import commands, json_option, log_to_stderr, opened, show
from agent.cli.readings import describe

if TYPE_CHECKING:
    from agent.status import DeviceStatus, Status


@commands.command()
@click.option("--verbose", is_flag=True, help="Log every detail.")
def run(verbose: bool) -> None:
    """Run the daemon, until SIGTERM or Ctrl-C."""
    from agent.daemon import run_until_signal, serve
    from agent.settings import load_settings
    from drivers.ble.radio import Radio

    log_to_stderr("DEBUG" if verbose else "INFO")
    settings = load_settings()
    run_until_signal(serve(settings, Radio(settings.bluetooth.adapter)))


@commands.command()
@json_option
def status(as_json: bool) -> None:
    """Show the daemon, people, devices and what needs attention."""
    from agent.status import status

    with opened() as (store, settings):
        show(status(store, settings), as_json, status_lines)


def status_lines(status: Status) -> Iterator[str]:
    yield f"The daemon is {'running' if status.running else 'not running'}. Data: {status.data_dir}"
    if status.page:
        yield f"The page: {status.page}"
    if status.node:
        yield f"Topics: cardiod/{status.node}/…  Messages waiting for the broker: {status.outbox}"
    for person in status.people:
        untrusted = f" ({person.untrusted_times} without a trusted time)" if person.untrusted_times else ""
        latest = f"; latest {describe(person.latest)}" if person.latest else ""
        yield f"{person.name}: {person.readings} blood-pressure reading(s){untrusted}{latest}"
    yield from map(_device_line, status.devices)
    if not status.devices:
        yield "No device is paired. Start with `cardiod scan`."
    yield from (f"! {text}" for text in status.problems.values())


def _device_line(device: DeviceStatus) -> str:
    facts = [f"user {slot} is {name}" for slot, name in device.users.items() if name != device.person]
    facts += [f"{count} unassigned in slot {slot}" for slot, count in device.unassigned_by_slot.items()]
    if device.with_watch:
        facts.append("a watch gets it first")
    facts.append(f"last seen {device.last_seen:%Y-%m-%d %H:%M}" if device.last_seen else "not seen yet")
    if device.battery is not None:
        facts.append(f"battery {device.battery}%")
    if device.clock_remark:
        facts.append(device.clock_remark)
    owner = "shared" if device.shared else device.person or "by user slot"
    return (
        f"{device.kind.title()} {device.model or device.name} ({device.address}, {owner}): {', '.join(facts)}"
    )
