"""One connection to the database, and the lock that lets processes take turns at writing."""

import fcntl
import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from sqlite_utils import Database

from agent import privacy
from agent.errors import Failure
from agent.store.migrations import migrations
from drivers.readings import Floats

log = logging.getLogger(__name__)

PATIENCE_S = 10


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "cardiod.db"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _size(folder / "cardiod.db-wal") and not _size(self.path):  # SQLite would delete the log
            raise sqlite3.DatabaseError(f"{self.path} is empty or gone, though cardiod.db-wal is not")
        for private in (self.path, folder / "write.lock"):
            privacy.create_file(private)
        with ExitStack() as undo:
            self._lock = undo.enter_context((folder / "write.lock").open("rb"))
            connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
            undo.callback(connection.close)
            self.db = Database(connection, execute_plugins=False)
            self._prepare()
            undo.pop_all()

    def _prepare(self) -> None:
        with self.exclusive():
            if (tables := self.db.table_names()) and "_sqlite_migrations" not in tables:
                raise Failure(f"{self.path} is another program's database. Move it, or set CARDIOD_DATA_DIR.")
            # A strap's commit each minute rewrites six pages, so small ones spare the SD card.
            self.execute("PRAGMA page_size = 1024")
            self.db.executescript(
                """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
                PRAGMA journal_size_limit = 8388608; PRAGMA secure_delete = ON"""
            )
            if len(migrations.applied(self.db)) > len(migrations._migrations):
                raise Failure(f"{self.path} was written by a newer cardiod. Upgrade this one to open it.")
            migrations.apply(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock, self.exclusive():  # closing checkpoints
            self.db.close()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """SQLite before 3.51.3 can corrupt a WAL if one connection writes while another checkpoints."""
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._wait_for_lock()
        try:
            yield
        finally:
            fcntl.flock(self._lock, fcntl.LOCK_UN)

    def _wait_for_lock(self) -> None:
        remark = (
            "Waiting for another cardiod process to finish writing. If it is suspended, resume or end it."
        )
        (timer := threading.Timer(PATIENCE_S, log.warning, [remark])).start()
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        finally:
            timer.cancel()

    @contextmanager
    def write(self) -> Iterator[None]:
        """One durable transaction. Inside another, it is part of that one."""
        if self.db.conn.in_transaction:
            yield
            return
        with self.exclusive(), self.db.atomic():
            yield

    def execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self.db.conn.execute(sql, parameters)

    def change(self, sql: str, *parameters: object) -> int:
        """Run one writing statement, and count the rows that it changed."""
        with self.write():
            return self.execute(sql, *parameters).rowcount

    def change_many(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        with self.write():
            return self.db.conn.executemany(sql, rows).rowcount

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.execute(sql, *parameters).fetchall()
        return rows[0][0] if rows else None

    def rows[T](self, kind: type[T], sql: str, *parameters: object) -> list[T]:
        cursor = self.execute(sql, *parameters)
        names = [column[0] for column in cursor.description]
        found = [dict(zip(names, row, strict=True)) for row in cursor]
        return msgspec.convert(found, list[kind], strict=False)  # type: ignore[valid-type]

    def columns(self, sql: str, *parameters: object) -> Floats:
        """A numeric result, an array for each column, with NaN for null."""
        cursor = self.execute(sql, *parameters)
        blocks = [np.empty((0, len(cursor.description)))]
        while rows := cursor.fetchmany(20_000):
            blocks.append(np.array(rows, dtype=np.float64))
        return np.concatenate(blocks).T

    def remember(self, key: str, value: str) -> str:
        """The value stored under this key, which is `value` if there was none."""
        self.change("INSERT INTO meta VALUES (?, ?) ON CONFLICT DO NOTHING", key, value)
        return str(self.recall(key))

    def recall(self, key: str) -> str | None:
        stored: str | None = self.value("SELECT value FROM meta WHERE key = ?", key)
        return stored

    def version(self) -> int:
        """Changes whenever another connection has committed."""
        return int(self.value("PRAGMA data_version"))

    def own_changes(self) -> int:
        return int(self.db.conn.total_changes)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
