"""What `cardiod doctor` checks, and the remedy for each fault."""

import asyncio
import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

import msgspec

from agent import backups, clock
from agent.errors import Failure
from agent.instance import daemon_is_running
from agent.intake.garmin import how_to_claim
from agent.mqtt.connection import Broker, brokers, connect
from agent.settings import Settings, settings_file
from agent.store import copies, outbox, people, problems, watches
from agent.store.database import Store
from agent.times import DAY

Level = Literal["ok", "warning", "failed"]
Verdict = tuple[Level, str, str | None]
Verdicts = Iterator[Verdict]

FULL_BYTES, TIGHT_BYTES = 50 << 20, 500 << 20
ELSEWHERE = "Set `backup.dir` to a folder on a USB stick or a network share: the installer's --backup-dir."


class Finding(msgspec.Struct, frozen=True):
    check: str
    status: Level
    text: str
    remedy: str | None


def examine(settings: Settings, names: Iterable[str]) -> Iterator[Finding]:
    for name in names:
        try:
            yield from (Finding(name, *verdict) for verdict in CHECKS[name](settings))
        except (Failure, OSError, sqlite3.DatabaseError) as error:
            yield Finding(name, "failed", f"Cannot be checked: {error}", "Mend that, and look again.")


def _adapter(settings: Settings) -> Verdicts:
    from drivers.ble import discovery
    from drivers.ble.radio import RADIO_ERRORS, Radio, explain

    try:
        asyncio.run(discovery.scan(Radio(settings.bluetooth.adapter), 0))
    except RADIO_ERRORS as error:
        remedy = "`systemctl status bluetooth` and `bluetoothctl show` tell more. Files work without it."
        yield "failed", f"Bluetooth is unavailable: {explain(error)}.", remedy
    else:
        yield "ok", "Bluetooth can scan.", None


def _permissions(settings: Settings) -> Verdicts:
    folder, file, verdicts = settings.data.path, settings_file(), list[Verdict]()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    written = [folder, *folder.glob("cardiod.db*"), *folder.glob("*.lock"), *folder.glob("inbox/*/")]
    barred = [path for path in written if not os.access(path, os.R_OK | os.W_OK)]
    barred += [path for path in folder.glob("inbox/**/*") if not os.access(path, os.R_OK)]
    if barred:
        remedy = "Run the installer again with `--owner USER`, or work as the user who owns the folder."
        verdicts.append(("failed", f"This user cannot use {barred[0]}.", remedy))
    if folder.stat().st_mode & 0o007:
        verdicts.append(("warning", f"Every user can look into {folder}.", f"Run `chmod o= {folder}`."))
    if (settings.mqtt.password or settings.web.password) and file.exists() and file.stat().st_mode & 0o004:
        verdicts.append(("warning", f"Every user can read {file}.", f"Run `chmod o= {file}`."))
    yield from verdicts or [("ok", f"{folder} is private, and this user can write to it.", None)]


def _clock(settings: Settings) -> Verdicts:
    database = settings.data.path / "cardiod.db"
    remedy = "Check the network, and run `sudo timedatectl set-ntp true`."
    if not clock.synchronised():
        yield "failed", "The clock is not synchronised.", remedy
    elif database.exists() and database.stat().st_mtime > time.time() + DAY:
        yield "failed", "The clock is behind the last change to the database.", remedy
    else:
        yield "ok", f"It is {time.strftime('%Y-%m-%d %H:%M')} in {people.system_zone()}.", None


def _disk(settings: Settings) -> Verdicts:
    free = shutil.disk_usage(_nearest(settings.data.path)).free
    size = sum(path.stat().st_size for path in settings.data.path.glob("cardiod.db"))
    text = f"{free >> 20:,} MiB are free; the database takes {size >> 20:,} MiB."
    if free < TIGHT_BYTES + 2 * size:  # restoring and erasing work on copies
        remedy = "Make room: delete imported files from the inbox, or move the backups with `backup.dir`."
        yield "failed" if free < FULL_BYTES else "warning", text, remedy
    else:
        yield "ok", text, None


def _database(settings: Settings) -> Verdicts:
    try:
        with Store(settings.data.path) as store:
            fault = copies.damage(store)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        fault = str(error)
    if fault:
        newest = f"the newest backup in {backups.nightly_folder(settings)}"
        remedy = f"Stop the daemon, and run `cardiod restore --force` on {newest}."
        yield "failed", f"The database is damaged: {fault}.", remedy
    else:
        yield "ok", "The database is whole.", None


def _broker(settings: Settings) -> Verdicts:
    async def trouble(broker: Broker) -> str | None:
        try:
            # Under the daemon's own client id, this would throw the daemon out.
            async with connect(broker, settings.mqtt, f"cardiod-doctor-{secrets.token_hex(4)}"):
                return None
        except OSError as error:
            return error.strerror or str(error)

    answers = {broker: asyncio.run(trouble(broker)) for broker in brokers(settings.mqtt)}
    for broker, fault in answers.items():
        if fault:
            remedy = f"Start the broker, or correct [mqtt] in {settings_file()}. Messages wait until then."
            yield "failed" if all(answers.values()) else "warning", f"{broker}: {fault}.", remedy
        else:
            yield "ok", f"{broker} accepts the connection.", None


def _backups(settings: Settings) -> Verdicts:
    folder = backups.nightly_folder(settings)
    if not settings.backup.keep:
        yield "warning", "Nightly backups are off.", "Set `backup.keep` to 7."
    elif settings.backup.dir and not os.access(folder if folder.exists() else folder.parent, os.W_OK):
        yield "failed", f"{folder} is missing or cannot be written.", "Mount it, or correct `backup.dir`."
    else:
        with Store(settings.data.path) as store:
            made = backups.nightly_in(store, folder)
        newest = date.fromisoformat(made[-1].name.removeprefix("cardiod-")[:10]) if made else None
        if newest and newest < backups.last_night() - timedelta(days=1):
            yield (
                "warning",
                f"The last backup is of {newest}.",
                "The daemon makes them: see `cardiod status`.",
            )
        if _medium(folder) == _medium(settings.data.path):
            yield "warning", f"Backups go to {folder}, on the same medium as the database.", ELSEWHERE
        else:
            yield "ok", f"Backups go to {folder}, on another medium; it holds {len(made)}.", None


def _daemon(settings: Settings) -> Verdicts:
    with Store(settings.data.path) as store:
        for watch in watches.known(store):
            if watch.person_id is None:
                yield "warning", f"The {watch.model} has no owner.", how_to_claim(watch)
        if not daemon_is_running(store.folder):
            yield "warning", "The daemon is not running.", "`sudo systemctl start cardiod`, or `cardiod run`."
            return
        yield "ok", f"The daemon is running; {outbox.waiting(store)} message(s) wait for the broker.", None
        for text in problems.current(store).values():
            yield "warning", text, "`journalctl -u cardiod` tells more."


def _nearest(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())


def _medium(path: Path) -> Path:
    """Two partitions of one card fail together."""
    number = _nearest(path).stat().st_dev
    device = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}").resolve()
    return device.parent if (device / "partition").exists() else device


CHECKS: dict[str, Callable[[Settings], Verdicts]] = {
    "adapter": _adapter,
    "permissions": _permissions,
    "clock": _clock,
    "disk": _disk,
    "database": _database,
    "broker": _broker,
    "backups": _backups,
    "daemon": _daemon,
}
