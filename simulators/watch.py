"""The FIT files that the made-up person's watch writes, and their cuff app's log."""

from datetime import datetime, tzinfo
from pathlib import Path

import numpy as np

from simulators.fit_writer import FIT_EPOCH, FitWriter
from simulators.person import Run, VirtualPerson

ACTIVITY_FILE, MONITORING_FILE, SLEEP_FILE = 4, 32, 49
SESSION, RECORD, EVENT, ACTIVITY, MONITORING, HRV = 18, 20, 21, 34, 55, 78
MONITORING_INFO, SLEEP_LEVEL, HRV_STATUS_SUMMARY = 103, 275, 370
TIMER, RECOVERY_HR, SLEEP = 0, 21, 74
START, STOP, MARKER, STOP_ALL = 0, 1, 3, 4
RUNNING, WALKING = 1, 6
SLEEP_LEVELS = {"awake": 1, "light": 2, "deep": 3, "rem": 4}
FLOOR_MM = 3048


def write_history(person: VirtualPerson, folder: Path) -> int:
    files = {"pressure.csv": pressure_log(person)}
    night_rmssd = np.random.default_rng(person.seed).lognormal(3.8, 0.15, person.days).tolist()
    for index, day in enumerate(person.dates):
        files[f"{day}-monitoring.fit"] = monitoring_file(person, index)
        if person.nights[1][index] < person.end:
            files[f"{day}-sleep.fit"] = sleep_file(person.sleep_stages(index), night_rmssd[index])
    for run in person.runs:
        files[f"{datetime.fromtimestamp(run.start, person.zone).date()}-run.fit"] = run_file(run, person.zone)
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return len(files)


def pressure_log(person: VirtualPerson) -> bytes:
    rows = [
        f"{each.time.isoformat()},{each.systolic},{each.diastolic},{each.pulse}\n"
        for each in person.measurements
    ]
    return "".join(["time,systolic,diastolic,pulse\n", *rows]).encode()


def monitoring_file(person: VirtualPerson, day: int) -> bytes:
    """Heart rate with 16-bit timestamps, and steps as a running total, as Garmin's watches write them."""
    midnights = [*person.midnights.tolist(), person.end]
    fit = FitWriter(MONITORING_FILE, midnights[day], serial=person.seed + 1)
    fit.write_at(midnights[day], MONITORING_INFO, (0, "I", _local_fit_time(midnights[day], person.zone)))
    first, last = person.minutes["time"].searchsorted(midnights[day : day + 2])
    columns = (
        person.minutes[name][first:last].tolist() for name in ("time", "steps", "heart_rate", "floors")
    )
    total = 0
    for time, steps, heart_rate, floors in zip(*columns, strict=True):
        fit.write(MONITORING, (26, "H", int(time - FIT_EPOCH) & 0xFFFF), (27, "B", heart_rate))
        if steps:
            fit.write_at(time + 60, MONITORING, (3, "I", total := total + steps), (5, "B", WALKING))
        if floors:
            fit.write_at(time + 60, MONITORING, (31, "I", floors * FLOOR_MM))
    return fit.finish()


def sleep_file(stages: list[tuple[float, float, str]], rmssd_ms: float | None = None) -> bytes:
    fit = FitWriter(SLEEP_FILE, stages[0][0])
    fit.write_at(stages[0][0], EVENT, (0, "B", SLEEP), (1, "B", START))
    for _, end, stage in stages:
        fit.write_at(end, SLEEP_LEVEL, (0, "B", SLEEP_LEVELS[stage]))
    fit.write_at(stages[-1][1], EVENT, (0, "B", SLEEP), (1, "B", STOP))
    if rmssd_ms:
        fit.write_at(stages[-1][1], HRV_STATUS_SUMMARY, (1, "H", rmssd_ms * 128))
    return fit.finish()


def run_file(run: Run, zone: tzinfo) -> bytes:
    """Records cease during a pause, while RR intervals go on."""
    fit = FitWriter(ACTIVITY_FILE, run.start)
    was_moving, last_beat, stopped = False, run.start, run.start
    for second, (moving, bpm) in enumerate(zip(run.moving.tolist(), run.heart_rate.tolist(), strict=True)):
        time = run.start + second
        if moving and not was_moving:
            fit.write_at(time, EVENT, (0, "B", TIMER), (1, "B", START))
        if moving or was_moving:
            fit.write_at(time, RECORD, (3, "B", bpm), (6, "H", 2900 * moving), (13, "b", run.temperature_c))
        if was_moving and not moving:
            fit.write_at(stopped := time, EVENT, (0, "B", TIMER), (1, "B", STOP_ALL))
        if not moving and time == stopped + 120:
            fit.write_at(time, EVENT, (0, "B", RECOVERY_HR), (1, "B", MARKER), (3, "I", bpm))
        rr_ms = round(60_000 / bpm)
        if beats := int((time + 1 - last_beat) * 1000 // rr_ms):
            fit.write(HRV, (0, "H", [rr_ms] * beats + [0xFFFF] * (5 - beats)))
            last_beat += beats * rr_ms / 1000
        was_moving = moving
    end = run.start + len(run.moving)
    fit.write_at(end, SESSION, (5, "B", RUNNING))
    fit.write_at(end, ACTIVITY, (5, "I", _local_fit_time(end, zone)))
    return fit.finish()


def _local_fit_time(time: float, zone: tzinfo) -> float:
    return (datetime.fromtimestamp(time, zone).replace(tzinfo=None) - datetime(1989, 12, 31)).total_seconds()
