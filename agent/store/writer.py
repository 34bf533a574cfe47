"""The daemon's writes, on a thread of their own: waiting for the lock or the disk stalls no radio."""

import asyncio
import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import inf
from pathlib import Path
from typing import Concatenate, Self

from agent.store import damage
from agent.store.database import Store

log = logging.getLogger(__name__)

RETRY_S, STALLED_S = 5, 10


class Writer:
    def __init__(self, folder: Path, on_written: Callable[[], None] = lambda: None) -> None:
        self._store = Store(folder)
        self._inode = self._store.path.stat().st_ino
        self._thread = ThreadPoolExecutor(1, "writer")
        self._closing = threading.Event()
        self._on_written = on_written
        self._busy_since = inf
        self._obstacle: str | None = None
        self.damage: sqlite3.DatabaseError | None = None  # once it is found, nothing more is written

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.shutdown()
        self._store.close()

    def __call__[**P, T](
        self, function: Callable[Concatenate[Store, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """Queue a call at once. Calls run in order, also when nobody waits for them any more."""
        work = partial(function, self._store, *args, **kwargs)
        done = asyncio.get_running_loop().run_in_executor(self._thread, self._persist, work)
        done.add_done_callback(lambda _: self._on_written())
        shielded = asyncio.shield(done)
        # Damage is told once, and not with a traceback for each call that nobody waits for.
        for future in (done, shielded):
            future.add_done_callback(lambda call: self.damage and not call.cancelled() and call.exception())
        return shielded

    @property
    def obstacle(self) -> str | None:
        """Why writes are waiting, if they are."""
        if not self._obstacle and time.monotonic() - self._busy_since > STALLED_S:
            return "The database is held up by the disk, or by a cardiod command that has been suspended."
        return self._obstacle

    def _persist[T](self, work: Callable[[], T]) -> T:
        """A cuff may never send a reading again, so on a full disk it waits here until there is room."""
        self._busy_since = time.monotonic()
        try:
            while not self.damage:
                try:
                    self._check_file()
                    return work()
                except sqlite3.OperationalError as error:
                    if damage.code_of(error) == sqlite3.SQLITE_ERROR or self._closing.is_set():
                        raise
                    if not self._obstacle:
                        log.error("Cannot write to %s: %s.", self._store.path, error)
                    self._obstacle = damage.explain(error)
                    self._closing.wait(RETRY_S)
                except sqlite3.DatabaseError as error:
                    self.damage = damage.damage_in(error)
                    raise
            raise self.damage
        finally:
            self._busy_since, self._obstacle = inf, None

    def _check_file(self) -> None:
        """SQLite would go on committing to a file that no longer has a name."""
        path = self._store.path
        if not path.exists() or path.stat().st_ino != self._inode:
            raise sqlite3.DatabaseError(f"{path} was deleted or replaced while in use")
