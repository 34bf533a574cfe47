"""Imports what is dropped in `inbox/`. The files stay where they are."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
import watchfiles

from agent import worker
from agent.errors import Failure
from agent.intake.summary import Summary
from agent.settings import Settings
from agent.store import people
from agent.store.database import Store
from agent.store.writer import Writer
from drivers.archives import is_hidden

log = logging.getLogger(__name__)

QUIET_MS = 1000  # a file that is still being copied keeps changing
UNFINISHED = (".part", ".partial", ".crdownload", ".tmp", ".filepart")
RETRY_S = 60


class Inbox:
    def __init__(
        self, settings: Settings, store: Store, write: Writer, report: Callable[[str, str | None], None]
    ) -> None:
        self.folder = store.folder / "inbox"
        self._settings, self._store, self._write, self._report = settings, store, write, report
        self._queue: asyncio.Queue[Path] = asyncio.Queue()
        self._trouble: dict[Path, str] = {}
        self._slugs: set[str] | None = None

    def people_changed(self, slugs: set[str]) -> None:
        """Give each a folder, and try again what had no owner."""
        if slugs != self._slugs:
            self._slugs = slugs
            for slug in slugs:
                (self.folder / slug).mkdir(parents=True, exist_ok=True)
            self._enqueue(self._trouble)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch())
            while True:
                paths = {await self._queue.get()}
                while not self._queue.empty():
                    paths.add(self._queue.get_nowait())
                await self._take(paths)

    async def _watch(self) -> None:
        while True:
            try:
                self.folder.mkdir(exist_ok=True)
                looked = False
                async for changes in watchfiles.awatch(
                    self.folder,
                    watch_filter=None,
                    step=QUIET_MS,
                    debounce=3_600_000,
                    rust_timeout=QUIET_MS,
                    yield_on_timeout=True,
                ):
                    # The first look comes once the watch is in place, so that nothing slips between.
                    self._enqueue([] if looked else self.folder.iterdir())
                    self._enqueue(Path(path) for _, path in changes)
                    looked = True
                    if not self.folder.is_dir():
                        break
            except (OSError, RuntimeError) as error:
                self._report("inbox", f"{self.folder} cannot be watched: {error}")
                await asyncio.sleep(RETRY_S)

    def _enqueue(self, paths: Iterable[Path]) -> None:
        for path in paths:
            path = path.relative_to(self.folder) if path.is_absolute() else path
            if path.parts and not is_hidden(path.as_posix()) and path.suffix.lower() not in UNFINISHED:
                self._queue.put_nowait(path)

    async def _take(self, paths: set[Path]) -> None:
        by_folder: defaultdict[str | None, list[Path]] = defaultdict(list)
        for path in sorted(paths):
            self._trouble.pop(path, None)
            if (self.folder / path).exists() and paths.isdisjoint(path.parents):
                by_folder[path.parts[0] if (self.folder / path.parts[0]).is_dir() else None].append(path)
        for name, dropped in by_folder.items():
            try:
                await self._import(name, dropped)
            except Failure as error:
                self._trouble |= dict.fromkeys(dropped, str(error))
        self._trouble = {path: text for path, text in self._trouble.items() if (self.folder / path).exists()}
        self._report("inbox", " ".join(list(dict.fromkeys(self._trouble.values()))[:5]) or None)

    async def _import(self, name: str | None, dropped: list[Path]) -> None:
        paths = [self.folder / path for path in dropped]
        if all(path.is_dir() and not any(path.iterdir()) for path in paths):
            return
        if not people.everyone(self._store) and name in (None, "me"):
            await self._write(people.choose, None)
        everyone = people.everyone(self._store)
        person = people.find(self._store, name) if name else everyone[0] if len(everyone) == 1 else None
        if person is None:
            raise Failure(f"inbox/{dropped[0].parts[0]} has no owner: move it into inbox/<person>/.")
        job = worker.Import(person.id, [str(path) for path in paths])
        summary = msgspec.json.decode(await worker.run(self._settings, job), type=Summary)
        log.info("inbox: %s", summary)
        for remark in summary.warnings + summary.refused:
            log.warning("inbox: %s", remark)
        for remark in summary.refused:
            culprit = next(
                (path for path in dropped if remark.file.startswith(str(self.folder / path))), dropped[0]
            )
            self._trouble.setdefault(culprit, f"Not imported: {remark}.")
