"""Has each person's results computed again: at start, after new data, and as time passes."""

import asyncio
import time
from collections.abc import Callable

import msgspec

from agent import worker
from agent.errors import Failure
from agent.settings import Settings
from agent.store import people
from agent.store.database import Store
from agent.store.people import Person
from agent.times import HOUR, MINUTE
from drivers.waiting import wait_for_event

FRESH_S, RETRY_S = HOUR, MINUTE
GATHER_S = 0.2  # a cuff's records come in a burst


class Refresher:
    def __init__(self, settings: Settings, store: Store, report: Callable[[str, str | None], None]) -> None:
        self.changed = asyncio.Event()
        self._settings, self._store, self._report = settings, store, report
        self._done: dict[int, tuple[int, float, float]] = {}  # revision, and from and until when it holds

    async def run(self) -> None:
        while True:
            self.changed.clear()
            for person in people.everyone(self._store):
                revision, since, until = self._done.get(person.id, (-1, 0, 0))
                if revision < person.due_revision or not since <= time.time() < until:
                    await self._refresh(person)
            await wait_for_event(self.changed, RETRY_S)
            await asyncio.sleep(GATHER_S)

    async def _refresh(self, person: Person) -> None:
        began, lasts = time.time(), FRESH_S
        try:
            answer = await worker.run(self._settings, worker.Refresh(person.id))
            failures = msgspec.json.decode(answer, type=list[str])
        except Failure as error:
            failures, lasts = [str(error)], RETRY_S
        self._done[person.id] = person.revision, began, began + lasts
        failed = failures and people.by_id(self._store, person.id)
        text = f"Results for {person.name} are out of date. {' '.join(failures)}"
        self._report(f"results {person.slug}", text if failed else None)
