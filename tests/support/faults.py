"""What must hold after any fault, and the means to cause one at a chosen step."""

import asyncio
import json
import multiprocessing
import os
import resource
import signal
import sqlite3
import threading
from contextlib import suppress
from itertools import count

from agent.daemon import serve
from agent.settings import load_settings
from agent.store import outbox, pressure
from drivers.ble.radio import Radio
from simulators.in_process import backends

PAGE = 1024


def assert_sound(store):
    assert store.value("PRAGMA integrity_check") == "ok"
    assert store.execute("PRAGMA foreign_key_check").fetchall() == []


def assert_whole(store, person_id, measured, delivered):
    """Each measured pair of pressures is stored once, and was delivered under that reading's id alone."""
    assert_sound(store)
    stored = {(each.id, each.systolic, each.diastolic) for each in pressure.readings(store, person_id)}
    assert sorted(each[1:] for each in stored) == sorted(measured)
    assert {(each["id"], each["systolic"], each["diastolic"]) for each in delivered} == stored


def queued(store, kind):
    waiting = outbox.oldest(store, 10**6)
    return [json.loads(each.payload) for each in waiting if each.topic.endswith(f"/{kind}")]


def kill_at_statement(step):
    """SIGKILL this process just before its `step`-th statement that changes or commits anything."""
    connect, steps = sqlite3.connect, count(1)

    def trace(statement):
        changes = statement.lstrip().upper().startswith(("INSERT", "UPDATE", "DELETE", "CREATE", "COMMIT"))
        if changes and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(trace)
        return connection

    sqlite3.connect = traced


def fill_disk_at_page(step):
    """No file of this process can grow past `step` pages, counted from SQLite's least need."""
    resource.setrlimit(resource.RLIMIT_FSIZE, ((6 + step) * PAGE, resource.RLIM_INFINITY))


def with_fault(fault, step, work):
    """Runs `work(tell)` in a child. Gives whether it got through, and what it told before it ended."""
    reader, writer = multiprocessing.Pipe(duplex=False)

    def child():
        fault(step)
        try:
            work(writer.send)
        except sqlite3.OperationalError:
            os._exit(3)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    writer.close()
    told = []
    with suppress(EOFError), reader:
        while True:
            told.append(reader.recv())
    process.join()
    assert process.exitcode in (0, 3, -signal.SIGKILL)
    return process.exitcode == 0, told


class DaemonHere:
    """The whole daemon on a thread of this process, where its waits and its clock can be changed."""

    def __init__(self, devices=()):
        self.devices, self.thread, self.error = list(devices), None, None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        ready, self.error = threading.Event(), None

        async def run():
            self.loop, self.task = asyncio.get_running_loop(), asyncio.current_task()
            ready.set()
            try:
                await serve(load_settings(), Radio("", *backends(self.devices)))
            except (Exception, asyncio.CancelledError) as error:  # noqa: BLE001
                self.error = error

        self.thread = threading.Thread(target=asyncio.run, args=[run()], daemon=True)
        self.thread.start()
        assert ready.wait(60)

    def stop(self):
        if self.thread:
            with suppress(RuntimeError):  # it has ended by itself
                self.loop.call_soon_threadsafe(self.task.cancel)
            self.thread.join(60)
            assert not self.thread.is_alive()
