"""`scan`, `pair` and `unpair`."""

import asyncio
import os
import pty
import subprocess

import pytest
from dbus_fast import DBusError

from agent.intake import pairing
from drivers.ble.bluez import Agent
from drivers.ble.radio import Radio
from simulators.bluez import error
from simulators.cuffs import ResendingCuff, SendOnceCuff
from simulators.omron import M7, MemoryOmron, MemoryOnlyOmron
from simulators.peripheral import Peripheral, uuid16
from simulators.strap import Strap
from tests.support.processes import CARDIOD, wait_until


class Lamp(Peripheral):
    services = {uuid16(0xFEED): {uuid16(0xFEEE): ["read"]}}


def at_terminal(typed, *arguments):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, typed.encode())
        command = [CARDIOD, "pair", *arguments]
        return subprocess.run(command, stdin=terminal, capture_output=True, text=True, check=True).stderr
    finally:
        os.close(keyboard)
        os.close(terminal)


def asked(store, person, address, answer=False, **told):
    questions = []

    def confirm(question, _default):
        questions.append(question)
        return answer() if callable(answer) else answer

    asyncio.run(pairing.pair(store, Radio(), pairing.Request(address, person, confirm=confirm, **told)))
    return questions


def test_scan_says_what_each_device_is(cli, bluez):
    for device in (Strap(), ResendingCuff(), MemoryOnlyOmron(M7), Lamp("C0:FF:EE:00:00:99", "\x1b[2JLamp")):
        bluez.add(device)
    found = cli.json("scan", "--seconds", 1.5)["devices"]
    assert {(each["kind"], each["model"]) for each in found} == {
        ("strap", None),
        ("cuff", None),
        ("cuff", "HEM-7361T"),
    }
    assert "?[2JLamp" in cli("scan", "--seconds", 1.5, "--all").stdout


@pytest.mark.parametrize("command", [["scan"], ["pair", "C0:FF:EE:00:00:01"]])
def test_without_a_bus_the_cause_is_named(cli, command):
    assert "D-Bus cannot be reached" in cli(*command, status=1).stderr


def test_a_device_that_is_absent_or_no_strap_or_cuff(cli, bluez, monkeypatch):
    lamp = bluez.add(Lamp("C0:FF:EE:00:00:99", "Lamp"))
    assert "not supported" in cli("pair", lamp.address, status=1).stderr
    monkeypatch.setattr(pairing, "SEARCH_S", 0.1)
    assert "pairing mode" in cli("pair", "c0-ff-ee-00-00-01", status=1).stderr
    assert "not an address" in cli("pair", "lamp", status=2).stderr
    assert cli.json("status")["devices"] == []


@pytest.mark.parametrize("options", [[], ["--passkey", 654321]])
def test_a_missing_or_wrong_passkey_pairs_nothing(cli, bluez, options):
    cuff = bluez.add(ResendingCuff(passkey=123456))
    assert "--passkey" in cli("pair", cuff.address, *options, status=1).stderr
    assert (bluez.bonds, cli.json("status")["devices"], cuff.central) == (set(), [], None)


def test_a_bond_that_is_not_kept_is_no_pairing(cli, bluez, monkeypatch):
    answer = bluez._on_adapter

    def without_agents(message, path):
        if "Agent" in message.member:
            raise error("Failed", "no agents")
        return answer(message, path)

    monkeypatch.setattr(bluez, "_on_adapter", without_agents)
    monkeypatch.setattr("drivers.ble.bluez.SETTLE_S", 0)
    cli("pair", bluez.add(Strap()).address)
    assert "bond was not kept" in cli("pair", bluez.add(ResendingCuff()).address, status=1).stderr


def test_the_agent_refuses_other_devices():
    with pytest.raises(DBusError, match="not the device"):
        Agent("C0:FF:EE:00:00:02", None).RequestAuthorization("/org/bluez/hci0/dev_C0_FF_EE_00_00_99")


def test_a_bonding_that_the_cuff_began_is_waited_for(cli, bluez, monkeypatch):
    cuff, finish = bluez.add(SendOnceCuff()), bluez._pair

    async def in_progress(device):
        await finish(device)
        raise error("InProgress", "In Progress")

    monkeypatch.setattr(bluez, "_pair", in_progress)
    cuff.measure(120, 80)
    cli("pair", cuff.address)
    assert len(cli.export("blood-pressure")) == 1  # what it sends while pairing is kept


def test_at_a_terminal_it_warns_and_asks(cli, bluez):
    cuff = bluez.add(ResendingCuff(passkey=123456))
    said = at_terminal("y\n123456\n", cuff.address)
    assert said.index("phone app") < said.index("anyone else") < said.index("passkey")
    assert cli.json("status")["devices"][0]["shared"]


def test_it_asks_only_what_it_was_not_told(cli, store, person, bluez):
    strap, evolv = bluez.add(Strap()), bluez.add(MemoryOmron())
    two_users = bluez.add(MemoryOmron(M7, "C0:FF:EE:00:00:0A"))
    assert asked(store, person, strap.address, with_watch=False) == []
    assert asked(store, person, evolv.address, shared=True) == asked(store, person, two_users.address) == []
    assert "watch" in asked(store, person, strap.address, answer=True)[0]
    assert cli.json("status")["devices"][0]["with_watch"]


def test_a_slow_answer_outlasts_bluez_s_memory_of_the_device(store, person, bluez):
    evolv = bluez.add(MemoryOmron())
    questions = asked(store, person, evolv.address, lambda: bool(bluez.do(bluez.forget_strangers)))
    assert (questions, evolv.pairing_mode) == (["Does anyone else use this cuff?"], False)


def test_a_strap_that_the_daemon_holds_can_be_paired_for_someone_else(cli, person, bluez, radio, monkeypatch):
    monkeypatch.setattr(pairing, "SEARCH_S", 10)
    strap = bluez.add(Strap(interval_s=0.05))
    cli("pair", strap.address)
    cli("person", "add", "Bo")
    radio.start()
    wait_until(lambda: strap.sent)
    cli("pair", strap.address, "--person", "Bo")
    wait_until(lambda: strap.central)
    sent = strap.sent
    wait_until(lambda: strap.sent > sent + 5)
    cli("unpair", strap.address)
    assert wait_until(lambda: cli.export("heart-rate", "--person", "Bo"))


def test_unpair_ends_the_stream_and_the_bond_but_keeps_the_readings(cli, bluez, radio):
    strap, cuff = bluez.add(Strap(interval_s=0.05)), bluez.add(ResendingCuff())
    cuff.measure(120, 80)
    radio.start()
    for device in (cuff, strap):
        cli("pair", device.address)
    wait_until(lambda: strap.sent)
    for device in (cuff, strap):
        cli("unpair", device.address)
    assert (bluez.bonds, strap.central, cli.json("status")["devices"]) == (set(), None, [])
    assert len(cli.export("blood-pressure")) == 1
    assert "is not paired" in cli("unpair", cuff.address, status=1).stderr


def test_unpair_removes_a_stale_bond_that_another_program_made(cli, bluez):
    cuff = bluez.add(ResendingCuff())
    bluez.bonds.add(cuff.address)
    assert "cardiod unpair" in cli("pair", cuff.address, status=1).stderr
    cli("unpair", cuff.address)
    cli("pair", cuff.address)
    assert cuff.bonded
