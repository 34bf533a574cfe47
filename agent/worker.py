"""Heavy work in a short-lived child at low priority. Its crash costs no reading."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import ClassVar

import msgspec

from agent.errors import Failure
from agent.settings import Settings
from agent.store import people
from agent.store.database import Store
from agent.store.people import Person
from agent.times import HOUR, MINUTE


class Job(msgspec.Struct, frozen=True, tag=True):
    """Jobs import what they need when they run, so that the daemon never loads it."""

    deadline_s: ClassVar[int] = 10 * MINUTE
    person_id: int


class Refresh(Job, frozen=True):
    def do(self, store: Store, settings: Settings, person: Person) -> object:
        from agent.analysis.catalogue import refresh

        return refresh(store, settings, person)


class Import(Job, frozen=True):
    deadline_s: ClassVar[int] = 6 * HOUR
    paths: list[bytes]  # a file's name need not be Unicode

    def do(self, store: Store, settings: Settings, person: Person) -> object:
        from agent.intake.files import Importer

        return Importer(store, person).run(Path(os.fsdecode(path)) for path in self.paths)


class Report(Job, frozen=True):
    first: date
    last: date
    all_notes: bool

    def do(self, store: Store, settings: Settings, person: Person) -> object:
        from agent.web.period import Period
        from agent.web.report import render

        return render(store, settings, person, Period(self.first, self.last), all_notes=self.all_notes)


class Backup(msgspec.Struct, frozen=True, tag=True):
    """The one job that is for nobody in particular."""

    deadline_s: ClassVar[int] = HOUR

    def do(self, store: Store, settings: Settings) -> object:
        from agent.backups import make_nightly

        return str(make_nightly(store, settings))


AnyJob = Refresh | Import | Report | Backup


async def run(settings: Settings, job: AnyJob) -> bytes:
    """The job's result as JSON."""
    pipe = asyncio.subprocess.PIPE
    try:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
    except OSError as error:
        raise Failure(f"The worker could not start: {error}.") from None
    try:
        async with asyncio.timeout(job.deadline_s):
            output, errors = await child.communicate(msgspec.json.encode((settings, job)))
    except TimeoutError:
        raise Failure(f"The worker did not finish in {job.deadline_s // MINUTE} minutes.") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode == -signal.SIGKILL:
        raise Failure("The worker was killed, perhaps for lack of memory.")
    if child.returncode:
        last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise Failure(f"The worker failed ({last_line or f'status {child.returncode}'}).")
    return output


def main() -> None:
    os.nice(10)
    settings, job = msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[Settings, AnyJob])
    signal.alarm(job.deadline_s + 5)  # in case the daemon is no longer there to stop it
    with Store(settings.data.path) as store:
        if isinstance(job, Backup):
            result = job.do(store, settings)
        elif person := people.by_id(store, job.person_id):
            result = job.do(store, settings, person)
        else:
            sys.exit("the person was removed")
        sys.stdout.buffer.write(msgspec.json.encode(result))


if __name__ == "__main__":
    try:
        main()
    except Failure as error:
        sys.exit(str(error).rstrip("."))
