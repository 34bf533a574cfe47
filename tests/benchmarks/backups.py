"""CPU time of `backup`, `restore`, `doctor` and erasure, with five years of one simulated person's data."""

import os
import resource
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from agent import backups
from agent.erasure import erase
from agent.settings import load_settings
from agent.store import people
from agent.store.database import Store
from simulators.person import VirtualPerson
from simulators.watch import write_history
from tests.support.processes import CARDIOD

END = datetime(2026, 6, 1, tzinfo=UTC)


def cpu_s(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([CARDIOD, *arguments], check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ.update(CARDIOD_CONFIG=os.devnull, CARDIOD_DATA_DIR=str(folder / "data"), TZ="UTC")
        write_history(VirtualPerson(1, 5 * 365, END.timestamp()), folder / "history")
        cpu_s("import", folder / "history")
        copy, settings = folder / "copy.db", load_settings()
        print(f"backup: {cpu_s('backup', copy):.1f} s, {copy.stat().st_size / 2**20:.0f} MiB")
        print(f"restore: {cpu_s('restore', copy):.1f} s")
        print(f"doctor database: {cpu_s('doctor', 'database'):.1f} s")
        with Store(settings.data.path) as store:
            nightly = backups.make_nightly(store, settings)
            for days in range(1, settings.backup.keep):
                earlier = nightly.name.replace(str(backups.last_night()), str(END.date() - timedelta(days)))
                nightly.with_name(earlier).write_bytes(nightly.read_bytes())
            began = time.process_time()
            erase(store, settings, people.choose(store, None))
            print(f"erasure, with {settings.backup.keep} backups: {time.process_time() - began:.1f} s")


if __name__ == "__main__":
    main()
