"""FIT decoding and import beside fitdecode, fitfast and sqlite-utils, in CPU time and without imports."""

import io
import os
import tempfile
import time
import warnings
from datetime import UTC
from pathlib import Path

import fitdecode
import fitfast
import sqlite_utils
from fitdecode import profile

from agent.intake.files import Importer
from agent.store import people
from agent.store.database import Store
from drivers.fit.decoder import MESSAGE_NUMBERS, FitFile
from drivers.fit.reader import recordings_in

FIT = Path(os.environ["CARDIOD_REFERENCE_DATA"], "fit")
LARGE = sorted(path for path in FIT.glob("activity/*.fit") if path.stat().st_size > 450_000)
SMALL = sorted(FIT.glob("monitoring/*.fit"))
KEPT = {
    "timestamp",
    "timestamp_16",
    "heart_rate",
    "temperature",
    "speed",
    "time",
    "steps",
    "cycles",
    "ascent",
}


def best_of(repeats, work):
    """`work` prepares, and returns the step to be timed."""
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            step = work(Path(folder))
            began = time.process_time()
            step()
            times.append(time.process_time() - began)
    return min(times)


def messages(data):
    return [
        frame
        for frame in fitdecode.FitReader(io.BytesIO(data))
        if isinstance(frame, fitdecode.FitDataMessage)
    ]


def peer_import(paths, folder):
    db = sqlite_utils.Database(folder / "peer.db")
    db.enable_wal()

    def step():
        for path in paths:
            found = messages(path.read_bytes())
            for name in ("record", "hrv", "monitoring"):
                rows = (
                    {f.name: f.raw_value for f in each.fields if f.name in KEPT}
                    for each in found
                    if each.name == name
                )
                db[name].insert_all(filter(None, rows), alter=True, batch_size=1000)

    return step


def our_import(paths, folder):
    store = Store(folder)
    importer = Importer(store, people.add(store, "me", timezone="UTC"))
    return lambda: importer.run(paths)


def columns(files, kind, names):
    for file in files:
        found = file[kind]
        yield [found.time, *(found[name] for name in names)]


def compare(title, paths, kind, decode):
    """`columns` is fitfast's work: every field of one kind of message. `readings` is all that we store."""
    files = [path.read_bytes() for path in paths]
    given = {name for data in files for name in fitfast.records(data, message=kind)}
    fields = profile.MESSAGE_TYPES[MESSAGE_NUMBERS[kind]].fields.values()
    names = [field.name for field in fields if field.name in given]
    slow = best_of(2, lambda _: lambda: [len(messages(data)) for data in files])
    fast = best_of(15, lambda _: lambda: [fitfast.records(data, message=kind) for data in files])
    print(f"{title}: {len(files)} files, {sum(map(len, files)) / 1e6:.2f} MB")
    for name, step in (
        ("columns", lambda: list(columns(decode(files), kind, names))),
        ("readings", lambda: [recordings_in(file, UTC) for file in decode(files)]),
    ):
        ours = best_of(15, lambda _, step=step: step)
        print(f"  {name:10} {ours * 1e3:6.1f} ms  {slow / ours:4.0f}x fitdecode  {fast / ours:.1f}x fitfast")
    stored = best_of(7, lambda folder: our_import(paths, folder))
    peer = best_of(2, lambda folder: peer_import(paths, folder))
    print(f"  to SQLite  {stored * 1e3:6.1f} ms  {peer / stored:4.0f}x fitdecode + sqlite-utils")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    compare("Large activities", LARGE, "record", lambda files: map(FitFile, files))
    compare("Small monitoring files, in one pass", SMALL, "monitoring", FitFile.many)
