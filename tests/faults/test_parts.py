"""One part of the daemon crashes, or its worker is killed or hangs, and the rest goes on."""

import asyncio
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from datetime import datetime, timedelta
from pkgutil import resolve_name

import pytest

from agent import refresher, supervisor, worker
from agent.intake import copying
from agent.store import pressure
from tests.support.faults import assert_sound, assert_whole
from tests.support.files import activity
from tests.support.processes import CARDIOD, wait_until

HEADER, ROW = "time,systolic,diastolic,pulse\n", "2025-03-{:02}T07:05,131,84,105\n"
PARTS = [
    "agent.daemon.Daemon.follow_store",
    "agent.daemon.Daemon.look_after_devices",
    "agent.daemon.follow_clock",
    "agent.daemon.watch_storage",
    "agent.intake.inbox.Inbox.run",
    "agent.mqtt.publisher.Publisher.run",
    "agent.nightly.NightlyBackup.run",
    "agent.refresher.Refresher.run",
    "agent.web.site.Site.run",
    "drivers.ble.watcher.Watcher.run",
]


@pytest.mark.parametrize("part", PARTS)
def test_a_part_that_crashes_is_started_again(
    here, send_once, store, subscriber, without_results, monkeypatch, caplog, part
):
    original, starts = resolve_name(part), []

    async def crash_twice(*arguments):
        starts.append(part)
        if len(starts) > 2:
            return await original(*arguments)
        with suppress(TimeoutError):
            async with asyncio.timeout(0.1):
                await original(*arguments)
        raise ZeroDivisionError

    monkeypatch.setattr(part, crash_twice)
    here.start()
    wait_until(lambda: len(starts) == 3)
    send_once.measure(121, 71)
    assert_whole(store, 1, [(121, 71)], subscriber.wait("me/reading"))
    assert "crashed (ZeroDivisionError())" in caplog.text
    wait_until(lambda: not store.value("SELECT 1 FROM problems WHERE text LIKE '%crashed%'"))


def test_a_part_that_swallows_its_cancellation_is_still_stopped(monkeypatch):
    monkeypatch.setattr(supervisor, "STOPPING_S", 0.01)
    ended = []

    async def stubborn():
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        try:
            await asyncio.Event().wait()
        finally:
            ended.append(True)

    async def main():
        with suppress(TimeoutError):
            async with asyncio.timeout(0.05):
                await supervisor.supervise("part", stubborn, lambda *_: None)
        assert ended

    asyncio.run(main())


@pytest.fixture
def harmed_workers(monkeypatch):
    """Each signal in this list is sent to one of the next workers as it starts."""
    signals, start = [], asyncio.create_subprocess_exec

    async def start_and_harm(*arguments, **options):
        child = await start(*arguments, **options)
        if signals:
            os.kill(child.pid, signals.pop())
        return child

    monkeypatch.setattr(asyncio, "create_subprocess_exec", start_and_harm)
    return signals


@pytest.mark.parametrize(
    ("harm", "told"), [(signal.SIGKILL, "was killed"), (signal.SIGSTOP, "did not finish")]
)
def test_a_killed_or_hung_worker_costs_no_reading(
    here, send_once, store, subscriber, problem, harmed_workers, monkeypatch, harm, told
):
    monkeypatch.setattr(refresher, "RETRY_S", 0.1)
    harmed_workers += [harm] * 1000
    with monkeypatch.context() as impatient:
        impatient.setattr(worker.Job, "deadline_s", 1 if harm == signal.SIGSTOP else 600)
        here.start()
        send_once.measure(121, 71)
        assert_whole(store, 1, [(121, 71)], subscriber.wait("me/reading"))
        problem("results me", told)
    harmed_workers.clear()
    subscriber.wait("me/blood_pressure")
    problem("results me", None)


def test_advice_to_exercise_is_withdrawn_after_a_very_high_reading_without_a_worker(
    here, person, cli, subscriber, problem, harmed_workers
):
    here.start()
    assert "aerobic" in str(subscriber.wait("me/advice"))
    subscriber.wait("me/recovery")
    harmed_workers += [signal.SIGKILL] * 1000
    cli("bp", "add", 120, 80, "--at", (datetime.now() - timedelta(hours=2)).isoformat())
    problem("results me", "was killed")
    assert "" not in subscriber.on("me/advice")

    cli("bp", "add", 190, 100)
    for topic in ("me/advice", "me/recovery"):
        subscriber.wait(topic, where=lambda payload: payload == "")
    assert "" not in subscriber.on("me/forecast")


@pytest.fixture
def inbox(here, store, person, without_results):
    (folder := store.folder / "inbox/me").mkdir(parents=True)
    return folder


def pulses(store, count):
    wait_until(lambda: pressure.count(store, 1)[0] >= count)
    return [each.pulse for each in pressure.readings(store, 1)]


def test_a_file_whose_worker_was_killed_is_tried_again(here, store, inbox, problem, harmed_workers):
    harmed_workers.append(signal.SIGKILL)
    (inbox / "log.csv").write_text(HEADER + ROW.format(1))
    here.start()
    assert pulses(store, 1) == [105]
    assert not harmed_workers
    problem("inbox", None)


def test_a_file_that_kills_every_worker_holds_back_no_other(here, store, inbox, problem, monkeypatch):
    run, poison = worker.run, inbox / "2.csv"

    async def unless_poisoned(settings, job):
        if any(poison.is_relative_to(os.fsdecode(path)) for path in getattr(job, "paths", [])):
            raise worker.Failure("The worker was killed.")
        return await run(settings, job)

    monkeypatch.setattr(worker, "run", unless_poisoned)
    for day in (1, 2, 3):
        (inbox / f"{day}.csv").write_text(HEADER + ROW.format(day))
    here.start()
    assert pulses(store, 2) == [105, 105]
    problem("inbox", "tried again")
    poison.unlink()
    problem("inbox", None)


def test_a_stalled_copy_is_waited_for_and_holds_back_no_other(here, store, inbox):
    with (inbox / "slow.csv").open("w", buffering=1) as slow:
        slow.write(HEADER + ROW.format(1)[:-5])
        slow.flush()
        (inbox / "download").mkdir()
        (inbox / "download/log.csv.part").write_text(HEADER + ROW.format(3)[:-5])
        (inbox / "whole.csv").write_text(HEADER + ROW.format(2))
        here.start()
        assert pulses(store, 1) == [105]
        slow.write(ROW[-5:])
    assert pulses(store, 2) == [105, 105]
    assert store.value("SELECT count(*) FROM pressure_records") == 2


def test_another_user_s_file_must_rest_first(tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "_refuses_a_lease", lambda _: None)
    (tmp_path / "log.csv").touch()
    monkeypatch.setattr(copying, "UNCHANGED_S", 3600)
    assert copying.is_being_written(tmp_path)
    monkeypatch.setattr(copying, "UNCHANGED_S", 0)
    assert not copying.is_being_written(tmp_path)


def test_an_inbox_that_is_replaced_and_a_name_that_is_no_unicode(here, store, inbox):
    (inbox / "first.csv").write_text(HEADER + ROW.format(1))
    here.start()
    pulses(store, 1)
    shutil.rmtree(inbox.parent)
    inbox.mkdir(parents=True, exist_ok=True)
    (inbox / os.fsdecode(b"M\xe4rz.csv")).write_text(HEADER + ROW.format(2))
    assert pulses(store, 2) == [105, 105]
    (inbox / os.fsdecode(b"M\xe4rz 2.csv")).write_text(HEADER + ROW.format(3))
    assert pulses(store, 3) == [105, 105, 105]


def test_one_file_by_two_commands_and_the_inbox_at_once_beside_a_cuff(
    here, send_once, store, inbox, subscriber
):
    here.start()
    subscriber.wait("status")
    rows = (f"2025-03-{1 + n // 24:02}T{n % 24:02}:05,{100 + n % 70},{60 + n // 70},60\n" for n in range(600))
    (inbox / "log.csv").write_text(HEADER + "".join(rows))
    (inbox / "run.fit").write_bytes(activity([120] * 500))
    calls = [("import", inbox), ("import", inbox), ("bp", "add", "150", "95")]
    commands = [subprocess.Popen([CARDIOD, *call], stdout=subprocess.DEVNULL) for call in calls]
    measured = []
    while not measured or any(command.poll() is None for command in commands):
        measured.append((100 + len(measured) % 70, 70 + len(measured) // 70))
        send_once.measure(*measured[-1])
        delivered = subscriber.wait("me/reading", len(measured))
    assert [command.returncode for command in commands] == [0, 0, 0]
    assert_sound(store)
    assert [(each["systolic"], each["diastolic"]) for each in delivered] == measured
    assert (pressure.count(store, 1)[0], store.value("SELECT count(*) FROM series")) == (
        601 + len(measured),
        1,
    )
