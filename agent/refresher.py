"""Has each person's results computed again: at start, after new data, and as time passes."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from agent import worker
from agent.analysis import safety
from agent.analysis.snapshot import Snapshot
from agent.errors import Failure
from agent.settings import Settings
from agent.store import people, results
from agent.store.database import Store
from agent.store.people import Person
from agent.store.writer import Writer
from agent.times import HOUR, MINUTE
from drivers.waiting import wait_for_event

FRESH_S, RETRY_S = HOUR, MINUTE
GATHER_S = 0.2  # a cuff's records come in a burst


class Done(NamedTuple):
    """Results of this revision hold from one time until another. A step of the clock can leave that span."""

    revision: int = -1
    since: float = 0
    until: float = 0
    failures: int = 0


class Refresher:
    def __init__(
        self, settings: Settings, store: Store, write: Writer, report: Callable[[str, str | None], None]
    ) -> None:
        self.changed = asyncio.Event()
        self._settings, self._store, self._write, self._report = settings, store, write, report
        self._done: dict[tuple[int, str], Done] = {}

    async def run(self) -> None:
        while True:
            self.changed.clear()
            everyone = {(person.id, person.slug): person for person in people.everyone(self._store)}
            for person_id, slug in self._done.keys() - everyone.keys():
                del self._done[person_id, slug]
                self._report(f"results {slug}", None)
            for key, person in everyone.items():
                done = self._done.get(key, Done())
                if done.revision < person.due_revision or not done.since <= time.time() < done.until:
                    self._done[key] = await self._refresh(person, done)
            await wait_for_event(self.changed, RETRY_S)
            await asyncio.sleep(GATHER_S)

    async def _refresh(self, person: Person, before: Done) -> Done:
        began = time.time()
        try:
            answer = await worker.run(self._settings, worker.Refresh(person.id))
            failures = msgspec.json.decode(answer, type=list[str])
        except Failure as error:
            failures = [str(error)]
        failed = failures and people.by_id(self._store, person.id)
        text = f"Results for {person.name} are out of date. {' '.join(failures)}"
        self._report(f"results {person.slug}", text if failed else None)
        if not failures:
            return Done(person.revision, began, began + FRESH_S)
        if failed and safety.withheld(Snapshot(self._store, self._settings, failed, time.time(), live=True)):
            # The broker would otherwise go on recommending exercise after a very high reading.
            for name in safety.ADVISING_RESULTS:
                await self._write(results.withdraw_outdated, failed, name)
        wait = min(RETRY_S * 2**before.failures, FRESH_S)
        return Done(person.revision, began, began + wait, min(before.failures + 1, 20))
