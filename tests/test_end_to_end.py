"""The unchanged daemon, between a simulated BlueZ and a real Mosquitto."""

import csv
import shutil
import subprocess
import time
from datetime import datetime, timedelta

from simulators.cuffs import ResendingCuff, SendOnceCuff, record
from simulators.person import VirtualPerson
from simulators.strap import Strap, packet
from simulators.watch import pressure_log
from tests.support.processes import CARDIOD, Subscriber, wait_until


def is_ok(payload):
    return payload["status"] == "ok"


def test_strap_cuff_and_files_reach_a_subscriber(reference, cli, bluez, subscriber, daemon):
    strap, cuff = bluez.add(Strap(interval_s=0.2)), bluez.add(ResendingCuff(passkey=123456))
    cli("pair", strap.address)
    cli("pair", cuff.address, "--passkey", 123456)
    cli("import", reference / "fit", reference / "bp/person-01.csv")
    with (reference / "bp/person-01.csv").open() as log:
        history = len(list(csv.DictReader(log)))

    daemon.start()
    subscriber.wait("status", where=lambda payload: payload == "online")
    recent = [(120 + day, 80, 60, cuff.clock - timedelta(days=day)) for day in range(10, 0, -1)]
    cuff.store(*(record(*each) for each in recent))

    readings = subscriber.wait("me/reading", 10)
    assert [each["systolic"] for each in readings] == [each[0] for each in recent]
    assert datetime.fromisoformat(readings[0]["time"]) == recent[0][3].astimezone()
    assert 55 < subscriber.wait("me/heart_rate", 3)[-1]["bpm"] < 75
    assert 10 < subscriber.wait("me/recovery", where=is_ok)[-1]["half_life_s"]["value"] < 200
    forecasts = subscriber.wait("me/forecast", where=is_ok)[-1]["forecasts"]
    assert [each["horizon_hours"] for each in forecasts] == [0, 12, 24, 48]
    assert all(115 < each["systolic"]["value"] < 135 for each in forecasts)
    assert subscriber.wait("me/advice")[-1]["general"]

    cuff.measure(186, 101)
    assert "186/101" in subscriber.wait("me/alert")[0]["text"]
    assert daemon.stop() == 0
    assert subscriber.wait("status", 2)[-1] == "offline"
    assert len(subscriber.on("me/reading")) == 11
    assert len(cli.export("blood-pressure")) == history + 3 + 11  # three are in a FIT file
    assert "Traceback" not in daemon.log


def test_readings_outlive_a_broker_outage_and_a_killed_daemon(cli, bluez, broker, daemon):
    cuff = bluez.add(SendOnceCuff())
    cli("pair", cuff.address)
    broker.stop()
    for stored in (3, 6):
        daemon.start()
        cuff.store(
            *(record(110 + n, 70, 60, cuff.clock - timedelta(hours=9 - n)) for n in range(stored - 3, stored))
        )
        wait_until(lambda stored=stored: cli.json("status")["outbox"] == stored)
        daemon.kill()

    broker.start()
    with Subscriber(broker) as subscriber:
        daemon.start()
        readings = subscriber.wait("me/reading", 6)
    assert [each["systolic"] for each in readings] == list(range(110, 116))
    assert [each["id"] for each in readings] == [each["id"] for each in cli.json("bp", "list")["readings"]]
    wait_until(lambda: cli.json("status")["outbox"] == 0)


def test_live_beats_are_committed_when_the_daemon_stops(cli, bluez, subscriber, daemon):
    strap = bluez.add(
        Strap(source=[packet(60, [500, 500]), packet(0), packet(61, [1000])] + [packet(62)] * 999)
    )
    cli("pair", strap.address)
    daemon.start()
    live = subscriber.wait("me/heart_rate", 3)
    assert daemon.stop() == 0
    assert [(each["bpm"], each["rr_ms"]) for each in live[:3]] == [(60, [500, 500]), (None, []), (61, [1000])]
    assert [row["rr_ms"] for row in cli.export("rr")] == [500, 500, 1000]
    assert [row["bpm"] for row in cli.export("heart-rate")][:2] == [60, 61]


def test_without_a_bus_it_says_why_and_imports_the_inbox(tmp_path, cli, subscriber, daemon):
    cli("person", "add", "Zoë")
    cli("person", "add", "Bo")
    daemon.start()
    subscriber.wait("zoe/forecast")
    (tmp_path / "log.csv").write_bytes(pressure_log(VirtualPerson(1, 20, time.time())))
    shutil.copy(tmp_path / "log.csv", tmp_path / "data/inbox/zoe")
    shutil.copy(tmp_path / "log.csv", tmp_path / "data/inbox/whose.csv")

    subscriber.wait("zoe/forecast", where=is_ok)
    assert "whose.csv has no owner" in wait_until(lambda: cli.json("status")["problems"].get("inbox"))
    assert "D-Bus cannot be reached" in cli.json("status")["problems"]["bluetooth"]
    assert cli.export("blood-pressure", "--person", "bo") == []
    assert subscriber.on("zoe/reading") == []

    cli("person", "remove", "Zoë", "--yes")
    subscriber.wait("zoe/forecast", where=lambda payload: payload == "")


def test_a_second_daemon_on_one_folder_is_refused(cli, daemon):
    daemon.start()
    wait_until(lambda: cli.json("status")["running"])
    second = subprocess.run([CARDIOD, "run"], capture_output=True, text=True, timeout=60)
    assert (second.returncode, "already running" in second.stderr) == (1, True)
