"""Has a backup made each night, or as soon after as the machine is on."""

import asyncio
from collections.abc import Callable
from datetime import date

from agent import backups, clock, worker
from agent.errors import Failure
from agent.settings import Settings
from agent.store import people
from agent.store.database import Store
from agent.times import MINUTE

LOOK_S = 10 * MINUTE


class NightlyBackup:
    def __init__(self, settings: Settings, store: Store, report: Callable[[str, str | None], None]) -> None:
        self._settings, self._store, self._report = settings, store, report
        self._done: date | None = None

    async def run(self) -> None:
        while self._settings.backup.keep:
            await asyncio.sleep(LOOK_S)
            night = backups.last_night()
            if night != self._done and clock.synchronised() and people.everyone(self._store):
                # The worker alone touches the medium, which may be a network share that hangs.
                try:
                    await worker.run(self._settings, worker.Backup())
                except Failure as error:
                    self._report("backup", f"There is no backup from last night. {error}")
                else:
                    self._done = night
                    self._report("backup", None)
