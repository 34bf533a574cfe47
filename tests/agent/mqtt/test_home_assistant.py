"""A real Home Assistant core finds the daemon's people and devices."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from agent.analysis import forecast, readiness
from agent.mqtt import values
from simulators.cuffs import ResendingCuff
from simulators.person import Run, VirtualPerson
from simulators.strap import Strap
from simulators.watch import run_file, write_history
from tests.support.processes import wait_until

CORE = Path(__file__).parents[2] / "support/home_assistant_core.py"
NAME = "Zoë {{ 7 }}"


@contextmanager
def home_assistant(broker, units):
    python = os.environ.get("HOME_ASSISTANT_PYTHON") or pytest.skip("HOME_ASSISTANT_PYTHON names no Python")
    command, warnings = [python, "-P", CORE, str(broker.port), units], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as core:
        assert core.stdout.readline() == "ready\n"

        def states():
            time.sleep(0.2)
            print(file=core.stdin, flush=True)
            answer = json.loads(core.stdout.readline())
            warnings.extend(answer["warnings"])
            return {state["friendly_name"]: state for state in answer["states"].values()}

        yield states
    assert warnings == []


def write_full_history(folder):
    person = VirtualPerson(1, 60, time.time() - 3600)
    write_history(person, folder)
    resting = [f"{day},8000,{56 + day.day % 4}" for day in person.dates]
    (folder / "days.csv").write_text("\n".join(["date,steps,resting_heart_rate", *resting]))
    seconds = np.arange(-600, 180)
    run = Run(int(person.end), seconds < 0, np.rint(90 + 70 * np.exp(-seconds.clip(0) / 50)), 15)
    (folder / "last.fit").write_bytes(run_file(run, person.zone))


def without_value(states):
    return sorted(name for name, each in states.items() if each["state"] in ("unknown", "unavailable"))


@pytest.mark.parametrize("units", ["metric", "us"])
def test_every_entity_shows_its_value(reference, tmp_path, cli, bluez, broker, subscriber, daemon, units):
    write_full_history(tmp_path / "history")
    cli("person", "add", NAME)
    cli("import", tmp_path / "history", reference / "cpet/zan_ramp.dat")
    cuff = bluez.add(ResendingCuff())
    for device in (cuff, bluez.add(Strap())):
        cli("pair", device.address)
    cli("person", "add", "Newcomer")
    daemon.start()
    sensors = [f"{NAME} {value.name}" for value in values.PERSON_VALUES]

    with home_assistant(broker, units) as states:
        wait_until(lambda: set(sensors) <= set(states()))
        wait_until(lambda: not {f"{NAME} Peak VO2", f"{NAME} Heart rate"} & set(without_value(states())))
        assert not set(sensors) & set(without_value(states()))
        cuff.measure(184, 95, 71)
        wait_until(lambda: states()[f"{NAME} Systolic"]["state"] == "184")
        found = states()
        assert found[f"{NAME} Systolic"]["unit_of_measurement"] == "mmHg"
        assert found[f"{NAME} Reading"]["pulse"] == 71
        assert "184/95" in found[f"{NAME} Alert"]["text"]
        assert found[f"{NAME} Advice"]["general"]
        assert found[f"{NAME} Systolic in 24 h"]["low"] < float(found[f"{NAME} Systolic in 24 h"]["state"])
        assert found["Simulated cuff Battery"]["state"] == found["Simulated strap Battery"]["state"] == "80"
        assert found["Newcomer Systolic"]["state"] == "unknown"

        daemon.kill()
        wait_until(lambda: states()[f"{NAME} Systolic"]["state"] == "unavailable")
        daemon.start()
        wait_until(lambda: states()[f"{NAME} Systolic"]["state"] == "184")
        cli("person", "remove", "Newcomer", "--yes")
        wait_until(lambda: not any(name.startswith("Newcomer") for name in states()))

    with home_assistant(broker, units) as states:
        wait_until(lambda: states().get(f"{NAME} Systolic", {}).get("state") == "184")


def test_discovery_is_sent_again_when_home_assistant_is_born(person, subscriber, daemon):
    def configs():
        return sum(each.topic.endswith("person-me/config") for each in list(subscriber.messages))

    daemon.start()
    subscriber.wait("me/forecast")
    subscriber.client.publish("homeassistant/status", "online")
    wait_until(lambda: configs() == 2)


def test_discovery_can_be_switched_off(person, subscriber, daemon, monkeypatch):
    monkeypatch.setenv("CARDIOD_HOMEASSISTANT_DISCOVERY", "false")
    daemon.start()
    subscriber.wait("me/forecast")
    assert {each.topic.partition("/")[0] for each in subscriber.messages} == {"cardiod"}


def test_the_table_knows_every_state_that_a_result_can_have():
    assert get_args(readiness.State) == values.READINESS
    assert forecast.HORIZONS_H == values.HORIZONS_H
