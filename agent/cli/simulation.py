"""`cardiod demo` and `simulate`."""

import copy
from pathlib import Path

import click

from agent.cli.common import commands, log_to_stderr, printable, warn

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=1, show_default=True, help="Picks the person."
)


@commands.command()
@click.option(
    "--seconds", type=click.FloatRange(0), default=30, show_default=True, help="0 runs until Ctrl-C."
)
@click.option("--json", "as_json", is_flag=True, help="Print each message as a line of JSON.")
def demo(seconds: float, as_json: bool) -> None:
    """Try cardiod on simulated devices. It serves its page, and shows what a subscriber receives."""
    import msgspec

    from agent.daemon import run_until_signal
    from agent.demo.run import run_demo
    from agent.demo.view import describe

    def received(topic: str, payload: bytes) -> None:
        if as_json:
            body = payload.decode() if topic.endswith("/status") else msgspec.json.decode(payload or b"null")
            click.echo(msgspec.json.encode({"topic": topic, "payload": body}))
        else:
            for line in describe(topic, payload):
                click.echo(printable(line))

    def announce(url: str) -> None:
        ending = f"for {seconds:g} s; --seconds 0 keeps it running" if seconds else "until Ctrl-C"
        warn(f"The page is at {url} ({ending})")

    log_to_stderr("WARNING")
    warn("A made-up person with 90 days of history puts on a simulated strap and uses a simulated cuff.")
    run_until_signal(run_demo(seconds or None, received, announce))


@commands.group()
def simulate() -> None:
    """Simulated devices and files, for testing your own subscribers."""


@simulate.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--days", type=click.IntRange(1, 3660), default=90, show_default=True, help="Of history.")
@click.option(
    "--effect", type=click.FloatRange(0, 20), default=0, help="mmHg less for each SD of daily steps."
)
@seed_option
def files(folder: Path, days: int, effect: float, seed: int) -> None:
    """Write a made-up person's FIT files and pressure log. They end now."""
    import time

    from simulators.person import VirtualPerson
    from simulators.watch import write_history

    count = write_history(VirtualPerson(seed, days, time.time(), effect_mmhg=effect), folder)
    click.echo(f"Wrote {count} files to {folder}.")


@simulate.command()
@click.option("--broker", required=True, metavar="URL", help="Your broker. The other MQTT settings apply.")
def agent(broker: str) -> None:
    """Run the demo's daemon against your own broker. It is the node `demo`, until Ctrl-C."""

    from agent.daemon import run_until_signal
    from agent.demo.run import run_household
    from agent.settings import load_settings

    log_to_stderr("INFO")
    run_until_signal(run_household(copy.replace(load_settings().mqtt, url=broker, node="demo")))


@simulate.command()
@seed_option
def bluez(seed: int) -> None:
    """Offer a strap and a cuff through a simulated BlueZ. It is on a private D-Bus, until Ctrl-C."""
    from agent.daemon import run_until_signal
    from simulators.household import serve_on_dbus

    run_until_signal(serve_on_dbus(seed, click.echo))
