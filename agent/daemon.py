"""The daemon: one event loop that owns the radio, the inbox, the broker connection and the page."""

import asyncio
import logging
import signal
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial

from agent import clock, memory, systemd
from agent.errors import Failure
from agent.instance import sole_daemon
from agent.intake import cuff, unsaved, upkeep
from agent.intake.cuff_visit import visit_cuff
from agent.intake.inbox import Inbox
from agent.intake.pairing_lock import being_paired
from agent.intake.strap import LiveHeartRate
from agent.intake.strap_visit import visit_strap
from agent.mqtt.publisher import Publisher
from agent.nightly import NightlyBackup
from agent.refresher import Refresher
from agent.settings import Settings
from agent.storage import can_take_readings, watch_storage
from agent.store import cache, damage, devices, people, problems
from agent.store.database import Store
from agent.store.people import Person
from agent.store.writer import Writer
from agent.supervisor import supervise
from agent.timekeeper import follow_clock
from agent.times import HOUR
from agent.web.site import Site, log_address
from drivers.ble.radio import Link, Radio
from drivers.ble.watcher import Watcher
from drivers.waiting import wait_for_event

log = logging.getLogger(__name__)

POLL_S = 0.5  # how soon a command's change is noticed
WATCH_FIRST_S = 60  # most straps take one connection, and a watch that uses one must get it


class Daemon:
    def __init__(
        self,
        settings: Settings,
        radio: Radio,
        store: Store,
        write: Writer,
        announce: Callable[[str], None] = log_address,
    ) -> None:
        self.store, self.write = store, write
        self.problems: dict[str, str] = {}
        self.paired_at: dict[str, float | None] = {}
        self.cuffs: set[str] = set()
        self.publisher = Publisher(settings, store, write, self.report)
        self.refresher = Refresher(settings, store, write, self.report)
        self.backup = NightlyBackup(settings, store, self.report)
        self.inbox = Inbox(settings, store, write, self.report)
        self.site = Site(settings, write, self.report, announce)
        self.watcher = Watcher(radio, self.visit, self.report, self.must_wait)

    async def run(self, written: asyncio.Event) -> None:
        cache.keep_small(self.store)
        self.write(cache.keep_small)
        # Queued, not awaited: on a full disk the broker should still hear what is already stored.
        self.write(problems.clear)
        self.write(unsaved.recover)
        for device in devices.paired(self.store):
            if device.kind == "cuff" and not being_paired(self.store.folder, device.address):
                self.write(cuff.end_transfer, device.address, complete=False)
        parts: dict[str, Callable[[], Coroutine[object, object, None]]] = {
            "watch on the disk": partial(watch_storage, self.store, self.write, self.report),
            "watch on the database": partial(self.follow_store, written),
            "watch on the clock": partial(
                follow_clock, self.store, self.write, self.report, self.refresher.changed.set
            ),
            "watch on the devices": self.look_after_devices,
            "publisher": self.publisher.run,
            "refresher": self.refresher.run,
            "inbox": self.inbox.run,
            "radio": self.watcher.run,
            "nightly backup": self.backup.run,
            "page": self.site.run,
        }
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(systemd.keep_informed())
            tasks.create_task(memory.return_freed_memory())
            for name, run in parts.items():
                tasks.create_task(supervise(name, run, self.report))

    def report(self, part: str, text: str | None) -> None:
        """Log a problem when it comes and when it goes, and keep it for `status`."""
        if self.problems.get(part) == text:
            return
        if text:
            self.problems[part] = text
            log.warning("%s", text)
        else:
            del self.problems[part]
            log.info("%s works again", part)
        self.write(problems.report, part, text)

    async def follow_store(self, written: asyncio.Event) -> None:
        version = None
        while True:
            written.clear()
            if version != (version := self.store.version()):
                self.follow_devices()
                self.inbox.people_changed({person.slug for person in people.everyone(self.store)})
                self.publisher.changed.set()
                self.refresher.changed.set()
            await wait_for_event(written, POLL_S)

    def follow_devices(self) -> None:
        owned = [each for each in devices.paired(self.store) if each.person_id or each.kind == "cuff"]
        self.cuffs = {each.address for each in owned if each.kind == "cuff"}
        self.watcher.watch({each.address: WATCH_FIRST_S if each.with_watch else 0 for each in owned})
        for device in owned:
            if self.paired_at.get(device.address) != device.paired_at:
                self.paired_at[device.address] = device.paired_at
                self.report(device.address, None)  # pairing again is the cure for most of its problems
            if upkeep.battery_has_turned(device):
                self.write(upkeep.note_battery, device.address)

    async def look_after_devices(self) -> None:
        while True:
            if clock.synchronised():
                await self.write(upkeep.note_silences)
            await asyncio.sleep(HOUR)

    def must_wait(self, address: str) -> bool:
        waits_for_disk = address in self.cuffs and not can_take_readings(self.store.folder, self.write)
        return waits_for_disk or being_paired(self.store.folder, address)

    async def visit(self, address: str, link: Link) -> bool:
        if not (device := devices.find(self.store, address)):
            return False
        if device.kind == "cuff":
            return await visit_cuff(self.store, self.write, device, link)
        return await visit_strap(self.store, self.write, device, link, self.heart_beat)

    def heart_beat(self, person: Person, live: LiveHeartRate) -> None:
        self.publisher.publish_live(f"{person.slug}/heart_rate", live)
        self.site.heart_beat(person, live)


async def serve(settings: Settings, radio: Radio, announce: Callable[[str], None] = log_address) -> None:
    """Runs until cancelled, and then commits what it still holds. `announce` gets the page's address."""
    memory.use_one_heap()
    folder, written = settings.data.path, asyncio.Event()
    with Store(folder) as store, sole_daemon(folder), Writer(folder, written.set) as write:
        log.info("Keeping data in %s", folder)
        try:
            await Daemon(settings, radio, store, write, announce).run(written)
        except ExceptionGroup as errors:
            if found := damage.damage_in(errors):
                raise Failure(damage.explain(found)) from None
            raise


def run_until_signal(main: Coroutine[object, object, None]) -> None:
    async def interruptible() -> None:
        task = asyncio.create_task(main)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(interruptible())
