"""Has the product write a database with invented values in every table, for later versions to open.

python -m tests.support.format_fixture NUMBER

It goes to tests/faults/formats/, with what the commands showed of it. Never replace one that was released.
"""

import json
import lzma
import os
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from agent import clock
from agent.analysis.catalogue import refresh
from agent.export import TABLES
from agent.intake import cuff, strap
from agent.mqtt.identity import identity
from agent.settings import load_settings
from agent.store import advice, devices, outbox, people, problems
from agent.store.database import Store
from agent.store.devices import Device
from drivers.readings import Pressure
from simulators.person import VirtualPerson
from simulators.watch import write_history
from tests.conftest import Cli
from tests.support.exercise_tests import ramp, rows_of, text_of, write_cohort

FORMATS = Path(__file__).parents[1] / "faults/formats"
PEOPLE = ("zoe", "bo")


def shown(cli):
    """What users can see of the stored data, apart from what is computed from it."""
    calls = [("person", "list"), ("bp", "list", "--unassigned"), ("garmin", "list"), ("study", "installed")]
    calls += [(kind, "list", "--person", name) for kind in ("bp", "note") for name in PEOPLE]
    exports = {f"{kind} {name}": cli.export(kind, "--person", name) for kind in TABLES for name in PEOPLE}
    status = cli.json("status")
    kept = {key: status[key] for key in ("node", "devices", "outbox", "unassigned")}
    return {" ".join(call): cli.json(*call) for call in calls} | exports | {"status": kept}


def counts(store):
    tables = [name for name in store.db.table_names() if "sqlite_" not in name]
    return {name: store.db.table(name).count for name in tables}


def by_command(cli, folder):
    cli("person", "add", "Zoë", "--born", "1975-04-12", "--sex", "female", "--height", 168, "--weight", 64)
    cli("person", "add", "Bo", "--timezone", "America/New_York", "--beta-blockers", "--target", "130/80")
    write_history(VirtualPerson(1, 8, time.time() - 86400), files := folder / "files")
    (files / "days.csv").write_text("date,steps\n2025-03-04,8341\n")
    (files / "test.csv").write_text(text_of([["Date", "2025-03-14"], ["Weight", "64"], *rows_of(ramp())]))
    cli("import", files, "--person", "zoe")
    for systolic in (131, 132):
        cli("bp", "add", systolic, 84, "--person", "bo")
    cli("bp", "delete", cli.json("bp", "list", "--person", "bo")["readings"][0]["id"])
    cli("note", "add", "Began a new treatment, “as told”", "--treatment", "--person", "bo")
    cli("garmin", "claim", "3312345678", "--person", "zoe")
    (folder / "cohort").mkdir()
    cohort = write_cohort(folder / "cohort", {"fit": {"peak": 3500}, "unfit": {"peak": 1800}})
    cli(
        "study",
        "cohort",
        cohort,
        "--model",
        "pca",
        "--repeats",
        1,
        "--permutations",
        0,
        "--save",
        folder / "fitness.onnx",
    )
    cli("study", "install", folder / "fitness.onnx")


def as_the_daemon(store):
    zoe, bo = people.everyone(store)
    monitor = Device("C0:FF:EE:00:00:02", "cuff", "Invented cuff", zoe.id)
    band = Device("C0:FF:EE:00:00:01", "strap", "Invented strap", zoe.id)
    cuff.adopt(store, monitor, {1: zoe, 2: bo})
    devices.save(store, band)
    devices.update(store, band.address, battery=80, last_seen=time.time())

    def measure(minutes_ago, slot, systolic):
        stamp = minutes_ago and datetime.now().replace(microsecond=0) - timedelta(minutes=minutes_ago)
        values = {"systolic": systolic, "diastolic": 88, "pulse": 61, "irregular": slot == 2}
        cuff.receive(store, monitor, Pressure(time=stamp, slot=slot, **values))
        beats = [(time.monotonic() - systolic + second, 1000.0) for second in range(5)]
        samples = {"rr": beats, "heart_rate": [(at, 60) for at, _ in beats]}
        strap.commit(store, zoe.id, band.address, samples, due=True)

    for reading in ((5, 1, 186), (900, 2, 141), (30, 3, 118), (None, 1, 125)):
        measure(*reading)
    boot = clock.Boot("00000000-0000-0000-0000-000000000000", clock.boot_began())
    with patch.object(clock, "verdict", lambda: False), patch.object(clock, "this_boot", lambda: boot):
        measure(2, 1, 150)
    cuff.end_transfer(store, monitor.address, complete=True, skew_s=-40)
    store.remember("node", "invented-0a1b2c")
    outbox.note_retained(store, {identity(store, load_settings().mqtt).topic("zoe/forecast")}, set())
    problems.report(store, "mqtt", "No connection to the broker.")
    for person in people.everyone(store):
        assert refresh(store, load_settings(), person) == []
    advice.record(store, people.by_id(store, zoe.id), time.time(), ["steps"], [])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, cli = Path(scratch), Cli()
        (folder / "cardiod.toml").touch()
        for name in [name for name in os.environ if name.startswith("CARDIOD_")]:
            del os.environ[name]
        os.environ.update(CARDIOD_CONFIG=f"{folder}/cardiod.toml", CARDIOD_DATA_DIR=f"{folder}/data")
        os.environ["TZ"] = "Europe/Berlin"
        time.tzset()
        by_command(cli, folder)
        with Store(folder / "data") as store:
            as_the_daemon(store)
            expected = {"rows": counts(store), "shown": shown(cli)}
        assert all(expected["rows"].values()), f"fill every table: {expected['rows']}"
        database = (folder / "data/cardiod.db").read_bytes()
        assert scratch.encode() not in database
    FORMATS.mkdir(exist_ok=True)
    (FORMATS / f"{sys.argv[1]}.db.xz").write_bytes(lzma.compress(database))
    (FORMATS / f"{sys.argv[1]}.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))


if __name__ == "__main__":
    main()
