"""Imports what is dropped in `inbox/`. The files stay where they are."""

import asyncio
import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from os.path import lexists
from pathlib import Path

import msgspec
import watchfiles

from agent import worker
from agent.errors import Failure
from agent.intake.copying import is_being_written
from agent.intake.summary import Summary
from agent.settings import Settings
from agent.store import people
from agent.store.database import Store
from agent.store.writer import Writer
from agent.times import HOUR
from drivers.archives import UNFINISHED, is_hidden
from drivers.waiting import wait_for_event

log = logging.getLogger(__name__)

QUIET_MS = 1000
RETRY_S = 60
SHORTEST_WAIT_S, LONGEST_WAIT_S = 2, HOUR  # after a worker has failed


class Inbox:
    def __init__(
        self, settings: Settings, store: Store, write: Writer, report: Callable[[str, str | None], None]
    ) -> None:
        self.folder = store.folder / "inbox"
        self._settings, self._store, self._write, self._report = settings, store, write, report
        self._dropped: set[Path] = set()
        self._wake = asyncio.Event()
        self._failed: deque[list[Path]] = deque()
        self._wait_s, self._retry_at = SHORTEST_WAIT_S, 0.0
        self._trouble: dict[Path, str] = {}
        self._slugs: set[str] = set()

    def people_changed(self, slugs: set[str]) -> None:
        """Give each a folder, and try again what had no owner."""
        if slugs != self._slugs:
            self._slugs = slugs
            self._make_folders()
            self._enqueue(self._trouble)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch())
            while True:
                until_retry = self._retry_at - time.monotonic() if self._failed else None
                await wait_for_event(self._wake, QUIET_MS / 1000 if self._dropped else until_retry)
                self._wake.clear()
                dropped, self._dropped = self._dropped, set()
                ready, unfinished = await asyncio.to_thread(self._sort_out, dropped)
                self._dropped.update(unfinished)
                await self._take(ready)
                if self._failed and time.monotonic() >= self._retry_at:
                    await self._take(
                        (await asyncio.to_thread(self._sort_out, set(self._failed.popleft())))[0]
                    )

    def _make_folders(self) -> None:
        for slug in self._slugs:
            with suppress(OSError):  # a file of that name is imported like any other
                (self.folder / slug).mkdir(parents=True, exist_ok=True)

    async def _watch(self) -> None:
        """Polls once notifications have failed: on a name that is not Unicode, or at the kernel's limit."""
        polling = False
        while True:
            try:
                await self._follow(polling)
            except* (OSError, RuntimeError) as errors:
                if polling and isinstance(error := errors.exceptions[0], OSError):
                    self._report("inbox", f"{self.folder} cannot be watched: {error}")
                    await asyncio.sleep(RETRY_S)
                polling = True
            await asyncio.sleep(QUIET_MS / 1000)

    async def _follow(self, polling: bool) -> None:
        """Until the folder is deleted."""
        self.folder.mkdir(exist_ok=True)
        self._make_folders()
        looked, stop = False, threading.Event()
        # On a thread of ours, since `awatch` loads 2 MiB of anyio to do the same.
        watch = watchfiles.watch(
            self.folder,
            watch_filter=None,
            step=QUIET_MS,
            debounce=60_000,
            stop_event=stop,
            rust_timeout=QUIET_MS,
            yield_on_timeout=True,
            force_polling=polling or None,
            poll_delay_ms=10 * QUIET_MS,
        )
        try:
            while (changes := await asyncio.to_thread(next, watch, None)) is not None:
                if not looked:  # only once the watch is in place, so that nothing slips between
                    self._enqueue(self.folder.iterdir())
                    self._wake.set()
                self._enqueue(Path(path) for _, path in changes)
                looked = True
                if (watchfiles.Change.deleted, str(self.folder)) in changes or not self.folder.is_dir():
                    return
        finally:
            stop.set()

    def _enqueue(self, paths: Iterable[Path]) -> None:
        self._dropped.update(self._wanted(paths))
        if self._dropped:
            self._wake.set()

    def _wanted(self, paths: Iterable[Path]) -> list[Path]:
        inside = (path.relative_to(self.folder) if path.is_absolute() else path for path in paths)
        return sorted(
            path
            for path in inside
            if path.parts and not is_hidden(path.as_posix()) and path.suffix.lower() not in UNFINISHED
        )

    def _within(self, path: Path) -> list[Path]:
        """What a folder holds, or else the path itself."""
        with suppress(OSError):
            return self._wanted((self.folder / path).iterdir())
        return [path]

    def _sort_out(self, paths: set[Path]) -> tuple[list[Path], list[Path]]:
        """Those that can be imported, and those that are still being copied."""
        ready: list[Path] = []
        unfinished: list[Path] = []
        for path in sorted(paths):
            if not lexists(self.folder / path) or not paths.isdisjoint(path.parents):
                continue
            if not is_being_written(self.folder / path):
                ready.append(path)
                continue
            for part in self._within(path) if len(path.parts) == 1 else [path]:  # not a person's whole folder
                (unfinished if is_being_written(self.folder / part) else ready).append(part)
        return ready, unfinished

    async def _take(self, paths: list[Path]) -> None:
        by_folder: defaultdict[str | None, list[Path]] = defaultdict(list)
        for path in paths:
            self._trouble.pop(path, None)
            by_folder[path.parts[0] if (self.folder / path.parts[0]).is_dir() else None].append(path)
        for name, dropped in by_folder.items():
            try:
                await self._import(name, dropped)
            except Failure as error:
                self._trouble |= dict.fromkeys(dropped, str(error))
        self._trouble = {path: text for path, text in self._trouble.items() if lexists(self.folder / path)}
        self._report("inbox", " ".join(list(dict.fromkeys(self._trouble.values()))[:5]) or None)

    def _try_again(self, paths: list[Path], error: Failure) -> None:
        """In halves, so that a file that kills every worker ends up alone."""
        paths = self._within(paths[0]) if len(paths) == 1 else paths
        self._trouble |= dict.fromkeys(paths, f"The import from the inbox will be tried again. {error}")
        halves = paths[: len(paths) // 2], paths[len(paths) // 2 :]
        self._failed.extend(half for half in halves if half and half not in self._failed)
        self._retry_at = time.monotonic() + self._wait_s
        self._wait_s = min(2 * self._wait_s, LONGEST_WAIT_S)

    async def _import(self, name: str | None, dropped: list[Path]) -> None:
        if not any(map(self._within, dropped)):
            return
        if not people.everyone(self._store) and name in (None, "me"):
            await self._write(people.choose, None)
        everyone = people.everyone(self._store)
        person = people.find(self._store, name) if name else everyone[0] if len(everyone) == 1 else None
        if person is None:
            raise Failure(f"inbox/{dropped[0].parts[0]} has no owner: move it into inbox/<person>/.")
        job = worker.Import(person.id, [bytes(self.folder / path) for path in dropped])
        try:
            summary = msgspec.json.decode(await worker.run(self._settings, job), type=Summary)
        except Failure as error:
            self._try_again(dropped, error)
            await self._write(people.touch, person.id)  # it may have stored some of it
            return
        self._wait_s = SHORTEST_WAIT_S
        log.info("inbox: %s", summary)
        for remark in summary.warnings + summary.refused:
            log.warning("inbox: %s", remark)
        for remark in summary.refused:
            culprit = next(
                (path for path in dropped if remark.file.startswith(str(self.folder / path))), dropped[0]
            )
            self._trouble.setdefault(culprit, f"Not imported: {remark}.")
