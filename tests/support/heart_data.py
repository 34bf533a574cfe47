"""The reference recordings of heart rate, as tests and benchmarks need them."""

import csv
import time
from collections import defaultdict

import numpy as np

from agent.intake import strap
from drivers.ble.strap import decode
from models.recovery.beats import Beats
from models.recovery.pauses import Pauses
from simulators.strap import packet


def table(reference, name):
    return np.genfromtxt(reference / "heart-rate" / name, delimiter=",", names=True)


def rows(reference, name):
    with (reference / "heart-rate" / name).open() as file:
        return list(csv.DictReader(file))


def beats_of(rr_ms):
    rr_ms = np.asarray(rr_ms, dtype=float)
    return Beats(rr_ms.cumsum() / 1000, rr_ms)


def mitbih_windows(reference):
    """Intervals, true RMSSD, and whether there are ectopic beats."""
    samples = defaultdict(list)
    for row in rows(reference, "mitbih_beats.csv"):
        samples[row["record"], row["window"]].append(int(row["sample"]))
    return [
        (
            np.diff(samples[r["record"], r["window"]]) / 0.36,
            float(r["true_rmssd"]),
            r["non_sinus_beats"] != "0",
        )
        for r in rows(reference, "mitbih_expected.csv")
    ]


def cycle_tests(reference):
    """The beats of each test, and its row of expected values."""
    beats = table(reference, "cycle_tests.csv")
    for expected in table(reference, "cycle_tests_expected.csv"):
        own = beats[(beats["ID"] == expected["id"]) & np.isfinite(beats["RR"])]
        yield Beats(own["time"], own["RR"]), expected


def run_pauses(reference):
    """The rows that the article used."""
    found = table(reference, "run_pauses.csv")
    names = ["event_id", "heart_rate_stop", "rest_time", "total_running_time", "avg_temp", "heart_rate_start"]
    columns = np.array([found[name] for name in names])
    columns = columns[:, np.isfinite(columns).all(axis=0)]
    return Pauses(np.arange(columns.shape[1], dtype=float), *columns)


def grouped(pauses):
    fold = pauses.workout_number % 10
    return [(fold != each, fold == each) for each in range(10)]


def strap_packets(beats):
    """A packet for each second, with the beats that ended in it; where there are none, no signal."""
    second = (beats.time - beats.time[0]).astype(int)
    for rr_ms in np.split(beats.rr_ms, second.searchsorted(np.arange(1, second[-1] + 1))):
        yield packet(min(round(60_000 / rr_ms.mean()), 254) if len(rr_ms) else 0, rr_ms)


def through_strap(store, person, beats, seconds_a_packet=1.0, phase=0.0):
    """Decode, time and store the packets as the daemon does. Gives the packets that showed a recovery."""
    session, packets = strap.begin(store, person, "C0:FF:EE:00:00:01"), list(strap_packets(beats))
    began, shown = time.monotonic() - time.time() % 1 - phase - len(packets) * seconds_a_packet, []
    for number, data in enumerate(packets, 1):
        session.add(decode(data), began + number * seconds_a_packet)
        if session.shows_recovery():
            shown.append(beats.time[0] + number)
    strap.commit(store, person.id, "C0:FF:EE:00:00:01", session.take(), due=True)
    return shown
