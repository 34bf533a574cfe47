"""Starts a part of the daemon again when it crashes, so that the other parts go on."""

import asyncio
import logging
from collections.abc import Callable, Coroutine

from agent.store.damage import damage_in

log = logging.getLogger(__name__)

SHORTEST_WAIT_S, LONGEST_WAIT_S = 1, 300
HEALTHY_S = 60
STOPPING_S = 5


async def supervise(
    name: str, run: Callable[[], Coroutine[object, object, None]], report: Callable[[str, str | None], None]
) -> None:
    """Only a damaged database gets through, since no part should write to that."""
    part, wait = f"the {name}", SHORTEST_WAIT_S
    while True:
        task = asyncio.create_task(run())
        try:
            if not (await asyncio.wait([task], timeout=HEALTHY_S))[0]:
                report(part, None)
                wait = SHORTEST_WAIT_S
            await asyncio.wait([task])
        finally:
            await _stop(task)
        if not (error := asyncio.CancelledError() if task.cancelled() else task.exception()):
            return report(part, None)
        if damage := damage_in(error):
            raise damage
        log.error("The %s crashed.", name, exc_info=error)
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        report(part, f"The {name} crashed ({error!r}) and is started again. The log has the details.")
        await asyncio.sleep(wait)
        wait = min(2 * wait, LONGEST_WAIT_S)


async def _stop(task: asyncio.Task[None]) -> None:
    """A task group that is failing just then swallows a cancellation, so it is repeated."""
    while task.cancel():
        await asyncio.wait([task], timeout=STOPPING_S)
