"""A kill or a full disk at step 1, 2, 3 and onward, until the work gets through."""

import asyncio
import shutil
import time
from datetime import datetime, timedelta
from itertools import count

import pytest

from agent.analysis.forecast import forecast
from agent.analysis.snapshot import Snapshot
from agent.export import TABLES
from agent.intake import cuff
from agent.intake.files import Importer
from agent.mqtt.publisher import Publisher
from agent.settings import load_settings
from agent.store import devices, outbox, people, pressure
from agent.store.database import Store
from agent.store.devices import Device
from agent.store.writer import Writer
from drivers.readings import Pressure
from simulators.person import VirtualPerson
from simulators.watch import pressure_log
from tests.support.faults import (
    assert_sound,
    assert_whole,
    fill_disk_at_page,
    kill_at_statement,
    queued,
    with_fault,
)
from tests.support.files import activity, monitoring
from tests.support.processes import wait_until

CUFF = Device("C0:FF:EE:00:00:02", "cuff", "Cuff", 1)
MEASURED = [(121, 71), (122, 72), (190, 101)]
either_fault = pytest.mark.parametrize("fault", [kill_at_statement, fill_disk_at_page])


@pytest.fixture
def home(tmp_path):
    """A closed database with one person and a cuff, from which each step starts afresh."""
    with Store(tmp_path / "before") as store:
        people.choose(store, None)
        cuff.adopt(store, CUFF, {})
    return tmp_path / "before"


def each_step(fault, before, work):
    """The store as each fault leaves it, and what the work had told by then."""
    folder = before.with_name("data")

    def opened(tell):
        with Store(folder) as store:
            work(store, tell)

    for step in count(1, 3 if fault is fill_disk_at_page else 1):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(before, folder)
        finished, told = with_fault(fault, step, opened)
        with Store(folder) as store:
            assert_sound(store)
            yield store, told
        if finished:
            assert step > 2
            return


def transfer(store, now, tell=lambda _: None):
    for minutes, (systolic, diastolic) in zip((9, 6, 3), MEASURED, strict=True):
        stamp = now.replace(microsecond=0) - timedelta(minutes=minutes)
        cuff.receive(store, CUFF, Pressure(time=stamp, systolic=systolic, diastolic=diastolic))
        tell((systolic, diastolic))
    cuff.end_transfer(store, CUFF.address, complete=True)


@either_fault
def test_the_first_start(tmp_path, fault):
    (tmp_path / "empty").mkdir()
    ours = "SELECT sql FROM sqlite_schema WHERE tbl_name <> '_sqlite_migrations'"
    with Store(tmp_path / "undisturbed") as undisturbed:
        schema = undisturbed.execute(ours).fetchall()
    for store, _ in each_step(fault, tmp_path / "empty", lambda store, _: None):
        assert store.execute(ours).fetchall() == schema


@either_fault
def test_a_transfer(home, fault):
    now = datetime.now()
    for store, committed in each_step(fault, home, lambda store, tell: transfer(store, now, tell)):
        cuff.end_transfer(store, CUFF.address, complete=False)  # as the next start does
        kept = [(each.systolic, each.diastolic) for each in pressure.readings(store, 1)]
        assert set(committed) <= set(kept)
        assert_whole(store, 1, kept, queued(store, "reading"))
        transfer(store, now)
        assert_whole(store, 1, MEASURED, queued(store, "reading"))
        assert (len(queued(store, "reading")), len(queued(store, "alert"))) == (3, 1)


@either_fault
def test_an_import(tmp_path, home, fault, monkeypatch):
    monkeypatch.setattr("agent.intake.batches.LONGEST_TURN_S", 0)  # each part is a commit of its own
    (files := tmp_path / "files").mkdir()
    (files / "log.csv").write_text(
        "time,systolic,diastolic\n2025-03-04T07:05,131,84\n2025-03-05T07:05,122,79"
    )
    (files / "run.fit").write_bytes(activity([120, 121, 122]))
    (files / "day.fit").write_bytes(monitoring([50, 90]))

    def bring(store, _=None):
        Importer(store, people.by_id(store, 1)).run([files])
        tables = [list(TABLES[kind].rows(store, 1)) for kind in ("heart-rate", "steps")]
        readings = [(each.id, each.time) for each in pressure.readings(store, 1)]
        return readings, *tables, store.value("SELECT count(*) FROM series")

    with Store(shutil.copytree(home, tmp_path / "undisturbed")) as undisturbed:
        expected = bring(undisturbed)
    assert all(expected)
    for store, _ in each_step(fault, home, bring):
        assert bring(store) == expected


@either_fault
def test_a_fit(tmp_path, home, fault):
    now = time.time()
    (tmp_path / "log.csv").write_bytes(pressure_log(VirtualPerson(1, 20, now)))

    def fit(store, _=None):
        return forecast(Snapshot(store, load_settings(), people.by_id(store, 1), now, live=True))

    with Store(home) as store:
        Importer(store, people.by_id(store, 1)).run([tmp_path / "log.csv"])
    with Store(shutil.copytree(home, tmp_path / "undisturbed")) as undisturbed:
        expected = fit(undisturbed)
    assert expected.status == "ok"
    for store, _ in each_step(fault, home, fit):
        assert fit(store) == expected


def publish(store, _=None):
    async def until_empty():
        with Writer(store.folder) as write:
            publisher = Publisher(load_settings(), store, write, lambda *_: None)
            task = asyncio.create_task(publisher.run())
            while outbox.waiting(store):
                publisher.changed.set()
                await asyncio.sleep(0.01)
            task.cancel()
            await asyncio.wait([task])

    asyncio.run(until_empty())


def test_publishing(home, subscriber, monkeypatch):
    monkeypatch.setattr("agent.mqtt.publisher.ROUND", 1)
    with Store(home) as store:
        transfer(store, datetime.now())
        devices.forget(store, CUFF.address)
    for step, (store, _) in enumerate(each_step(kill_at_statement, home, publish)):
        outbox.put(store, 1, "reading", {"last": step})  # once this has come, all before it have
        publish(store)
        wait_until(lambda step=step: {"last": step} in subscriber.on("me/reading"))
        assert_whole(store, 1, MEASURED, [each for each in subscriber.on("me/reading") if "id" in each])
        subscriber.messages.clear()
