"""Waiting with a deadline."""

import asyncio
from contextlib import suppress


async def wait_for_event(event: asyncio.Event, seconds: float | None) -> bool:
    """Whether it was set in time."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
