"""Tells systemd that the daemon is ready and that its event loop still turns. Does nothing elsewhere."""

import asyncio
import os
import socket
from contextlib import suppress


async def keep_informed() -> None:
    _notify("READY=1")
    if microseconds := int(os.environ.get("WATCHDOG_USEC", 0)):
        while True:
            await asyncio.sleep(microseconds / 3e6)
            _notify("WATCHDOG=1")


def _notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            sender.sendto(
                message.encode(), socket.MSG_DONTWAIT, address.replace("@", "\0", address[0] == "@")
            )
