"""The daemon's writes, on a thread of their own: waiting for the lock or the disk stalls no radio."""

import asyncio
import logging
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from agent.store.database import Store

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
RETRY_S = 5


class Writer:
    def __init__(self, folder: Path, on_written: Callable[[], None] = lambda: None) -> None:
        self._store = Store(folder)
        self._thread = ThreadPoolExecutor(1, "writer")
        self._closing = threading.Event()
        self._on_written = on_written

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.shutdown()
        self._store.close()

    def __call__(
        self, function: Callable[Concatenate[Store, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> "asyncio.Future[T]":
        """Queue a call at once. Calls run in order, also when nobody waits for them any more."""
        work = partial(function, self._store, *args, **kwargs)
        done = asyncio.get_running_loop().run_in_executor(self._thread, self._persist, work)
        done.add_done_callback(lambda _: self._on_written())
        return asyncio.shield(done)

    def _persist(self, work: Callable[[], T]) -> T:
        """A cuff may never send a reading again, so on a full disk it waits here until there is room."""
        while True:
            try:
                return work()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_ERROR or self._closing.is_set():
                    raise
                log.error("Cannot write to %s: %s. Keeping the data in memory.", self._store.path, error)
                self._closing.wait(RETRY_S)
