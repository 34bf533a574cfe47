"""Imports files in short transactions, so that a cuff never waits long for the lock."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from agent.intake import alerts
from agent.intake.summary import Remark, Summary
from agent.store import people, recordings, sources
from agent.store.database import Store
from agent.store.people import Person
from drivers import archives, formats
from drivers.readings import NO_SLOT, Recording, Unreadable

BATCH_BYTES = 1 << 19


class Decoded(msgspec.Struct, frozen=True):
    name: str
    sha256: str
    shares: list[tuple[Person, Recording]]


class Importer:
    """`users` gives the owner of each user slot in a file of pressures. All else is `person`'s."""

    def __init__(self, store: Store, person: Person | None, users: dict[int, Person] | None = None) -> None:
        self.store, self.person, self.users = store, person, users or {}
        self.owners = [*self.users.values(), *filter(None, [person])]
        self.options = formats.ReadOptions(self.owners[-1].zone)
        self.summary = Summary()
        self._batch: dict[str, Decoded] = {}

    def run(self, paths: Iterable[Path], progress: Callable[[Summary], None] | None = None) -> Summary:
        size = 0
        for file in archives.walk(paths):
            if isinstance(file, archives.Refusal):
                self.summary.refused.append(Remark(file.name, file.reason))
                continue
            self._decode(file)
            if (size := size + len(file.data)) >= BATCH_BYTES:
                self._commit()
                size = 0
                if progress:
                    progress(self.summary)
        self._commit()
        return self.summary

    def _decode(self, file: archives.File) -> None:
        sha256 = hashlib.sha256(file.data).hexdigest()
        known = all(sources.knows_file(self.store, owner.id, sha256) for owner in self.owners)
        if sha256 in self._batch or (known and not self.users):
            self.summary.already_known += 1
            return
        try:
            found = formats.read(file.data, self.options)
            shares = [share for recording in found for share in self._shares(recording)]
        except Unreadable as error:
            self.summary.refused.append(Remark(file.name, str(error)))
            return
        self.summary.warnings += [Remark(file.name, text) for each in found for text in each.warnings]
        self._batch[sha256] = Decoded(file.name, sha256, shares)

    def _shares(self, recording: Recording) -> list[tuple[Person, Recording]]:
        slots = {pressure.slot for pressure in recording.pressures}
        if not slots or (len(slots) == 1 and (not self.users or slots == {NO_SLOT})):
            if self.person is None and recordings.contents(recording):
                raise Unreadable("has no user slots; say whose it is with --person")
            return [(self.person, recording)] if self.person else []
        unclaimed = ", ".join(str(slot) for slot in sorted(slots - set(self.users)))
        if not self.users:
            raise Unreadable(f"holds several users ({unclaimed}); say whose each is with --user SLOT=PERSON")
        if unclaimed:
            recording.warnings.append(f"left out the readings of user {unclaimed}, whom no --user names")
        return [
            (owner, replace(recording, pressures=[each for each in recording.pressures if each.slot == slot]))
            for slot, owner in self.users.items()
        ]

    def _commit(self) -> None:
        if not self._batch:
            return
        changed: set[int] = set()
        with self.store.write():
            for file in self._batch.values():
                try:
                    with self.store.db.atomic():
                        changed |= self._save(file)
                except sqlite3.IntegrityError as error:
                    self.summary.refused.append(Remark(file.name, f"holds an impossible value ({error})"))
            for person_id in changed:
                people.touch(self.store, person_id)
        self._batch.clear()

    def _save(self, file: Decoded) -> set[int]:
        taken, owners = Counter[str](), set()
        for owner, recording in file.shares:
            # Pressures are matched record by record; the rest is new only if the file is.
            known = not recording.pressures and sources.knows_file(self.store, owner.id, file.sha256)
            if not known and (contents := recordings.contents(recording)):
                recordings.save(self.store, owner, recording, file.sha256)
                if recording.pressures:
                    alerts.check_last_hour(self.store, owner.id)
                taken += contents
                owners.add(owner.id)
        for person_id in owners:
            sources.note_file(self.store, person_id, file.sha256)
        self.summary.imported += bool(taken)
        self.summary.without_data += not taken
        self.summary.taken = dict(Counter(self.summary.taken) + taken)
        return owners
