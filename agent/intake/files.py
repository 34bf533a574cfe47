"""Imports files, folders and archives."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import tzinfo
from functools import partial
from pathlib import Path

from agent import clock
from agent.intake.batches import Arrival, Batches
from agent.intake.future import without_far_future
from agent.intake.summary import Remark, Summary
from agent.store import recordings, sources
from agent.store.database import Store
from agent.store.people import Person
from drivers import archives, formats
from drivers.exports.options import ReadOptions
from drivers.fit.framing import is_fit
from drivers.readings import NO_SLOT, Recording, Unreadable

FIT_BYTES_AT_ONCE = 1 << 19


class Importer:
    """`users` gives the owner of each user slot in a file of pressures. All else is `person`'s."""

    def __init__(self, store: Store, person: Person | None, users: dict[int, Person] | None = None) -> None:
        self.store, self.person, self.users = store, person, users or {}
        self.owners = [*self.users.values(), *filter(None, [person])]
        self.options = ReadOptions(self.owners[-1].zone)
        self.summary = Summary()
        self._batches = Batches(store, self.summary)
        self._seen: set[str] = set()
        self._fit_files: list[tuple[Arrival, bytes]] = []
        self._fit_bytes = 0
        self._knows_date = clock.synchronised()
        self._progress: Callable[[Summary], None] = lambda _: None

    def run(self, paths: Iterable[Path], progress: Callable[[Summary], None] | None = None) -> Summary:
        self._progress = progress or self._progress
        try:
            for file in archives.walk(paths):
                if isinstance(file, archives.Refusal):
                    self.summary.refused.append(Remark(file.name, file.reason))
                else:
                    with self._refusing(file.name):
                        self._take(file)
                self._progress(self.summary)
            self._read_fit_files()
            self._batches.commit()
        finally:
            self._batches.announce()
        return self.summary

    @contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except Unreadable as error:
            self.summary.refused.append(Remark(name, str(error)))

    def _take(self, file: archives.File) -> None:
        if is_fit(file.head):
            if arrival := self._if_new(file.name, file.sha256(archives.LARGEST_IN_MEMORY), ""):
                self._seen.add(arrival.sha256)
                self._fit_files.append((arrival, data := file.data))
                self._fit_bytes += len(data)
                if self._fit_bytes >= FIT_BYTES_AT_ONCE:
                    self._read_fit_files()
        elif not (read := formats.reader_for(file)):
            self.summary.without_data += 1
        elif arrival := self._if_new(file.name, file.sha256(), self._choices):
            self._add(arrival, partial(read, file))
            if arrival.owners:  # otherwise the same bytes under another name may yet be of use
                self._seen.add(arrival.sha256)

    @property
    def _choices(self) -> str:
        claims = [f"{slot}={owner.id}" for slot, owner in sorted(self.users.items())]
        return " ".join([self.options.stated, *claims]).strip()

    def _if_new(self, name: str, sha256: str, options: str) -> Arrival | None:
        """A file that was read with other options is read again."""
        before = [sources.options_of_file(self.store, owner.id, sha256) for owner in self.owners]
        known = not self.users and all(each is not None and options in ("", each) for each in before)
        if known or sha256 in self._seen:
            self.summary.already_known += 1
            return None
        misread = {
            owner.id for owner, each in zip(self.owners, before, strict=True) if each not in (None, options)
        }
        return Arrival(name, sha256, options, misread if options else set())

    def _read_fit_files(self) -> None:
        """Small files are decoded together, which takes a fraction of the time."""
        if not self._fit_files:
            return
        from drivers.fit.decoder import FitFile
        from drivers.fit.reader import recordings_in

        def read(file: FitFile, options: ReadOptions) -> list[Recording]:
            return recordings_in(file, options.zone)

        decoded = FitFile.many([data for _, data in self._fit_files])
        for (arrival, _), file in zip(self._fit_files, decoded, strict=True):
            with self._refusing(arrival.name):
                self._add(arrival, partial(read, file))
        self._fit_files, self._fit_bytes = [], 0

    def _add(self, arrival: Arrival, read: Callable[[ReadOptions], Iterable[Recording]]) -> None:
        """A time without a zone is in its owner's, so a file is read again for users who live elsewhere."""
        elsewhere: set[tzinfo] = set()
        for recording in map(self._believable, read(self.options)):
            for owner, share in self._shares(recording):
                if owner.zone == self.options.zone:
                    self._batches.add(arrival, owner, share)
                else:
                    elsewhere.add(owner.zone)
            self.summary.warnings += [Remark(arrival.name, text) for text in recording.warnings]
            self._progress(self.summary)
        for zone in elsewhere:
            for recording in map(self._believable, read(replace(self.options, zone=zone))):
                for owner, share in self._shares(recording):
                    if owner.zone == zone:
                        self._batches.add(arrival, owner, share)
        self._batches.complete(arrival)

    def _believable(self, recording: Recording) -> Recording:
        return without_far_future(recording, time.time()) if self._knows_date else recording

    def _shares(self, recording: Recording) -> list[tuple[Person, Recording]]:
        slots = {pressure.slot for pressure in recording.pressures}
        if not slots or (len(slots) == 1 and (not self.users or slots == {NO_SLOT})):
            if self.person is None and recordings.contents(recording):
                raise Unreadable("has no user slots; say whose it is with --person")
            return [(self.person, recording)] if self.person else []
        names = recording.slot_names
        unclaimed = ", ".join(
            f"{slot} = {names[slot]}" if slot in names else str(slot)
            for slot in sorted(slots - set(self.users))
        )
        if not self.users:
            raise Unreadable(f"holds several users ({unclaimed}); say whose each is with --user SLOT=PERSON")
        if unclaimed:
            recording.warnings.append(f"left out the readings of user {unclaimed}, whom no --user names")
        return [
            (owner, replace(recording, pressures=[each for each in recording.pressures if each.slot == slot]))
            for slot, owner in self.users.items()
        ]
