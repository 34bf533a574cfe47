"""The simulated BlueZ on a thread of its own, so that tests can stay plain functions."""

import asyncio
import inspect
import threading
from contextlib import AsyncExitStack

from simulators.bluez import BlueZ
from simulators.dbus_objects import private_bus


class SimulatedBlueZ(BlueZ):
    def __init__(self):
        super().__init__("", [])
        self.loop, self.stack = asyncio.new_event_loop(), AsyncExitStack()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)

    def __enter__(self):
        self.thread.start()
        self.bus_address = self.do(self.stack.enter_async_context, private_bus())
        self.do(self.start)
        return self

    def __exit__(self, *_):
        self.do(self.stop)
        self.do(self.stack.aclose)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()

    def do(self, function, *arguments, **options):
        async def call():
            result = function(*arguments, **options)
            return await result if inspect.isawaitable(result) else result

        return asyncio.run_coroutine_threadsafe(call(), self.loop).result(30)

    def add(self, device):
        self.devices.append(device)
        return device
