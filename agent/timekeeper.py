"""Follows the host's clock, and has what it stamped put right once it can be believed."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime

from agent import clock
from agent.intake import cuff
from agent.store import notices, people, restamping, series
from agent.store.database import Store
from agent.store.notices import Notice
from agent.store.writer import Writer
from agent.times import MINUTE

LOOK_S = 5
UNSYNCHRONISED = (
    "The clock is not synchronised. Heart rate is kept, and dated once it is. Without a network, "
    "run `sudo timedatectl set-ntp false` and set the time by hand, before the next restart."
)
UNDATED = (
    "Heart rate from {} or later has no trusted time, because the machine stopped before its clock was "
    "synchronised. It is kept, but left out of results and exports."
)


async def follow_clock(
    store: Store, write: Writer, report: Callable[[str, str | None], None], on_step: Callable[[], None]
) -> None:
    """A time service that is restarted doubts the clock again, so this never ends."""
    began, settled = clock.boot_began(), False
    while True:
        before, began = began, clock.boot_began()
        stepped, trusted = abs(began - before) > MINUTE, clock.synchronised()
        report("clock", None if trusted else UNSYNCHRONISED)
        if trusted and clock.BOOT_ID.exists():
            boot = clock.this_boot()
            if stepped or not settled or restamping.is_due(store, boot):
                await write(settle, boot)
        if stepped:
            on_step()
        settled = trusted
        await asyncio.sleep(LOOK_S)


def settle(store: Store, boot: clock.Boot) -> None:
    with store.write():
        series.correct_clock(store, boot)
        cuff.review_early(store, boot)
        if clock.verdict():
            restamping.pull_back(store, time.time())
        for person_id, boot_id, start in series.undated(store):
            if person := people.by_id(store, person_id):
                text = UNDATED.format(datetime.fromtimestamp(start, person.zone).date())
                now = datetime.now(person.zone).replace(microsecond=0)
                notices.give(store, person_id, Notice(f"undated-{boot_id}-{person_id}", now, "undated", text))
