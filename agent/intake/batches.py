"""Stores what files gave in short transactions, so that a cuff never waits long for the lock.

A file is noted only with its last part. If the import is stopped before, the next one reads it again.
"""

import sqlite3
import time
from collections import Counter, deque
from dataclasses import dataclass, field

from agent.intake import alerts
from agent.intake.summary import Remark, Summary
from agent.store import people, recordings, sources
from agent.store.database import Store
from agent.store.people import Person
from drivers.readings import Recording

LONGEST_TURN_S = 0.03
BREATH_S = 0.001  # the lock is not fair: whoever waits needs a moment to wake and take it
MOST_WAITING = 20_000  # values


@dataclass(slots=True)
class Arrival:
    """One file on its way into the store."""

    name: str
    sha256: str
    options: str
    misread_for: set[int]  # people for whom it was read with other options
    owners: set[int] = field(default_factory=set)
    failed: bool = False


class Batches:
    def __init__(self, store: Store, summary: Summary) -> None:
        self.store, self.summary = store, summary
        self.changed: set[int] = set()
        self._waiting: deque[tuple[Arrival, tuple[Person, Recording] | None]] = deque()
        self._taken: Counter[str] = Counter()
        self._size = 0

    def add(self, file: Arrival, owner: Person, recording: Recording) -> None:
        if contents := recordings.contents(recording):
            file.owners.add(owner.id)
            self._waiting.extend((file, (owner, piece)) for piece in recordings.pieces(recording))
            self._taken.update(contents)
            self._size += contents.total()
            if self._size >= MOST_WAITING:
                self.commit()

    def complete(self, file: Arrival) -> None:
        self._waiting.append((file, None))

    def commit(self) -> None:
        while self._waiting:
            with self.store.write():
                until, owners = time.monotonic() + LONGEST_TURN_S, set()
                while self._waiting:
                    file, share = self._waiting.popleft()
                    owners |= file.owners
                    self._store(file, share)
                    if time.monotonic() >= until:
                        break
                for person_id in owners:
                    people.touch(self.store, person_id, due=False)
            self.changed |= owners
            if self._waiting:
                time.sleep(BREATH_S)
        self.summary.taken, self._size = dict(self._taken), 0

    def announce(self) -> None:
        """Results are computed again once, at the end."""
        for person_id in self.changed:
            people.touch(self.store, person_id)

    def _store(self, file: Arrival, share: tuple[Person, Recording] | None) -> None:
        if file.failed:
            return
        try:
            if share:
                owner, piece = share
                if owner.id in file.misread_for:
                    file.misread_for.remove(owner.id)
                    sources.forget_file(self.store, owner.id, file.sha256)
                recordings.save(self.store, owner, piece, file.sha256)
                if piece.pressures:
                    alerts.check_last_hour(self.store, owner.id)
                return
            for person_id in file.owners:
                sources.note_file(self.store, person_id, file.sha256, file.options)
        except sqlite3.IntegrityError as error:
            file.failed = True
            self.summary.refused.append(Remark(file.name, f"holds an impossible value ({error})"))
        else:
            self.summary.imported += bool(file.owners)
            self.summary.without_data += not file.owners
