"""Keeps the daemon small. glibc gives each thread a heap of its own, and holds on to what is freed."""

import asyncio
import ctypes
import platform

from agent.times import MINUTE

GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
M_ARENA_MAX = -8
FIRST_TRIM_S = 2  # starting, and compiling the page's templates, leaves the most behind


def use_one_heap() -> None:
    """Before any thread starts."""
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 1)


async def return_freed_memory() -> None:
    await asyncio.sleep(FIRST_TRIM_S)
    while GLIBC:
        GLIBC.malloc_trim(0)
        await asyncio.sleep(MINUTE)
