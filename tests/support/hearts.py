"""Made-up hearts, and the files and stored rows that they would leave."""

from datetime import UTC, datetime

import numpy as np

from agent.analysis.snapshot import Snapshot
from agent.settings import load_settings
from agent.store import recordings
from drivers.readings import Rank, Recording, Series
from simulators.fit_writer import FitWriter
from simulators.watch import ACTIVITY_FILE, EVENT, RECORD, START, STOP_ALL, TIMER

DAY = 86400
MORNING = datetime(2025, 3, 3, 6, tzinfo=UTC).timestamp()


def resting_rr(random, rmssd_ms=45.0, bpm=60.0, seconds=120):
    """Breathing and noise, scaled to this RMSSD."""
    count = round(seconds * bpm / 60)
    wave = np.sin(np.arange(count) * 1.3 + random.uniform(0, 6)) + random.normal(0, 0.35, count)
    return 60_000 / bpm + wave * rmssd_ms / np.sqrt(np.mean(np.diff(wave) ** 2))


def effort(peak=170, floor=90, half_life_s=40, hard_s=400, rest_s=200):
    """Heart rate for each second: up to the peak, and down from second `hard_s`."""
    up = peak - (peak - 80) * np.exp(-np.arange(hard_s) / 40)
    return np.append(up, floor + (up[-1] - floor) * 0.5 ** (np.arange(rest_s) / half_life_s))


def rr_of(bpm):
    beats = np.append(0, np.cumsum(bpm) / 60)
    return np.diff(np.interp(np.arange(int(beats[-1])), beats, np.arange(len(beats)))) * 1000


def keep(store, person, start, *, rr=None, bpm=None, speed=None, **observed):
    """Store a recording as a file's."""

    def series(time, value):
        return Series(start + np.array(time, float), np.array(value, float), np.zeros(len(value), np.int64))

    recording = Recording(rank=Rank.WORKOUT)
    if rr is not None:
        recording.series["rr"] = series(np.cumsum(rr) / 1000, rr)
    for kind, values in (("heart_rate", bpm), ("speed", speed)):
        if values is not None:
            known = np.isfinite(values).nonzero()[0]
            recording.series[kind] = series(known, np.asarray(values)[known])
    recording.observations = {kind: series(*zip(*pairs, strict=True)) for kind, pairs in observed.items()}
    recordings.save(store, person, recording, str(start))


def as_at(store, person, at, live=False):
    return Snapshot(store, load_settings(), person, at, live)


def pauses_file(start, pauses, celsius=None):
    """A run with records only at the timer's events. A pause is (active_s, rest_s, hr_stop, hr_restart)."""
    fit, rested = FitWriter(ACTIVITY_FILE, start), 0
    warmth = [] if celsius is None else [(13, "b", celsius)]
    fit.write_at(start, EVENT, (0, "B", TIMER), (1, "B", START))
    for active_s, rest_s, hr_stop, hr_restart in pauses:
        stop = start + active_s + rested
        for time, bpm, kind in ((stop, hr_stop, STOP_ALL), (stop + rest_s, hr_restart, START)):
            fit.write_at(time, RECORD, (3, "B", bpm), *warmth)
            fit.write_at(time, EVENT, (0, "B", TIMER), (1, "B", kind))
        rested += rest_s
    return fit.finish()
