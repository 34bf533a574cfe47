"""Bytes to values, against captures and other projects' test vectors."""

import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.ble import clock, pressure_packet, strap
from drivers.ble.omron import frames, memory, models
from simulators.cuffs import NAN, record


def iso(moment):
    return moment and moment.isoformat()


def heart_rate(data):
    packet = strap.decode(data)
    rr = [round(each * 1.024, 6) for each in packet.rr_ms]
    return {"bpm": packet.bpm, "contact": packet.contact, "energy_kj": packet.energy_kj, "rr_1024": rr}


def measurement(data):
    if not (found := pressure_packet.decode(data)):
        return {"reject": "truncated"}
    return {
        "unit": "kPa" if found.in_kpa else "mmHg",
        **dict.fromkeys(("sys", "cuff_pressure"), found.systolic),
        "dia": found.diastolic,
        "map": found.mean,
        "time": iso(found.time),
        "pulse": found.pulse,
        "user": found.user,
        "status": found.status,
    }


def omron_record(data):
    found = memory.decode_record(data, 1)
    return {
        "sys": found.systolic,
        "dia": found.diastolic,
        "pulse": found.pulse,
        "time": iso(found.time),
        "irregular": found.irregular,
        "movement": found.movement,
        "cuff_ok": not found.loose_cuff,
        "checksum_ok": memory.sum_is_right(data) and not memory.is_empty(data),
    }


def omron_frame(data):
    found = frames.decode(data)
    assert found.encode() == data[: data[0]]
    described = {"type": f"{found.type:04x}", "address": found.address, "size": found.size}
    return described | {"data": found.data.hex(), "xor_ok": True}


DECODERS = {
    "2a37": heart_rate,
    "2a35": measurement,
    "2a36": measurement,
    "2a2b": lambda data: {"time": iso(clock.decode_time(data))},
    "omron_record": omron_record,
    "omron_clock": lambda data: {
        "time": iso(memory.decode_clock(data)),
        "checksum_ok": memory.sum_is_right(data),
    },
    "omron_index": lambda data: {"cursor": memory.next_slots(data)},
    "omron_frame": omron_frame,
}
NOT_USED = {"weekday", "adjust_reason", "unread"}


def test_every_vector(reference):
    vectors = json.loads((reference / "ble-vectors.json").read_text())["vectors"]
    assert {vector["kind"] for vector in vectors} == set(DECODERS)
    for vector in vectors:
        data = bytes.fromhex(vector["hex"])
        found = DECODERS[vector["kind"]](memory.swap_words(data) if vector.get("word_swapped") else data)
        expected = {key: value for key, value in vector["expected"].items() if key not in NOT_USED}
        assert {key: found[key] for key in expected} == expected, vector["id"]


@pytest.mark.parametrize(
    "data",
    [record(NAN, NAN, NAN, status=0), record(140, 0), record(80, 120), record(1900, 700), b"", b"\x1e\x78\0"],
)
def test_failed_unfinished_and_absurd_measurements_are_no_readings(data):
    found = pressure_packet.decode(data)
    assert found is None or found.pressure() is None


def test_kilopascals_become_millimetres():
    reading = pressure_packet.decode(bytes.fromhex("01a0f06bf0ff07")).pressure()
    assert (reading.systolic, reading.diastolic, reading.mean) == (120.0, 80.3, None)


def test_every_pulse_is_read_in_either_byte_order():
    head = record(120, 80, 60, datetime(2026, 5, 4, 7, 30), status=0)[:-4]
    for pulse in range(20, 241):
        for order in ("little", "big"):
            found = pressure_packet.decode(head + pulse.to_bytes(2, order) + b"\1" + (4).to_bytes(2, order))
            assert (found.pulse, found.user, found.status) == (pulse, 1, 4)


def test_a_pulse_out_of_range_leaves_the_reading_and_its_flags():
    reading = pressure_packet.decode(record(120, 80, 0x0800, status=1)).pressure()
    assert (reading.systolic, reading.pulse, reading.movement) == (120, None, True)


@settings(derandomize=True, database=None, deadline=None)
@given(st.binary(max_size=40))
def test_no_packet_breaks_a_decoder(data):
    packet, found, frame = strap.decode(data), pressure_packet.decode(data), frames.decode(data)
    reading = found and found.pressure()
    assert not packet or len(packet.rr_ms) <= len(data) // 2
    assert not reading or reading.plausible
    assert not frame or len(frame.encode()) == data[0]


def test_any_damaged_byte_spoils_a_frame():
    whole = frames.Frame(0x8100, 0x2AC, 4, b"abcd").encode()
    for index in range(len(whole)):
        assert frames.decode(whole[:index] + bytes([whole[index] ^ 0x10]) + whole[index + 1 :]) is None


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *[(text, "HEM-7600T") for text in ("HEM-7600T", "hem-7600t-e", "7600T", "Omron Evolv", "BP7000")],
        ("HEM7361T-EBK", "HEM-7361T"),
        *[(text, None) for text in ("M4", "HEM-7142T2", "HEM-7155T1", "")],
    ],
)
def test_a_model_is_named_or_unknown_but_never_guessed(text, name):
    assert getattr(models.named(text), "name", None) == name
