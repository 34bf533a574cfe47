"""Waiting with a deadline."""

import asyncio
from contextlib import suppress


async def wait_for_event(event: asyncio.Event, seconds: float | None) -> bool:
    """Not `asyncio.wait_for`, which before Python 3.12 can swallow the cancellation that stops the daemon."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
