"""The simulated BlueZ and the daemon's radio, each on a thread, so that tests can stay plain functions."""

import asyncio
import inspect
import threading
from contextlib import AsyncExitStack, suppress

from agent.daemon import Daemon
from agent.settings import load_settings
from agent.store.database import Store
from agent.store.writer import Writer
from drivers.ble.radio import Radio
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


class DaemonsRadio:
    """The real daemon's watcher, visits and store in this process, where its waits can be shortened."""

    def __init__(self):
        self.thread, self.ready = None, threading.Event()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.ready.clear()
        self.thread = threading.Thread(target=asyncio.run, args=[self._run()], daemon=True)
        self.thread.start()
        assert self.ready.wait(60)

    def stop(self):
        if self.thread:
            self.loop.call_soon_threadsafe(self.task.cancel)
            self.thread.join()
            self.thread = None

    def problem(self, part):
        return self.daemon.problems.get(part, "")

    async def _run(self):
        settings, written = load_settings(), asyncio.Event()
        self.loop, self.task = asyncio.get_running_loop(), asyncio.current_task()
        folder = settings.data.path
        with Store(folder) as store, Writer(folder, written.set) as write, suppress(asyncio.CancelledError):
            self.daemon = Daemon(settings, Radio(), store, write)
            self.ready.set()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self.daemon.follow_store(written))
                tasks.create_task(self.daemon.watcher.run())
