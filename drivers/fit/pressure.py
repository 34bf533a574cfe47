"""Blood pressure in FIT files."""

from datetime import datetime, timedelta, timezone
from math import isnan

from drivers.fit.decoder import FitFile
from drivers.fit.timeline import Timeline
from drivers.readings import NO_SLOT, Pressure, Rank, Recording

FAILED, IRREGULAR_STATUS, IRREGULAR_PULSE = (1, 2, 3), 4, 1
FIELDS = (
    "systolic_pressure",
    "diastolic_pressure",
    "mean_arterial_pressure",
    "heart_rate",
    "heart_rate_type",
    "status",
    "user_profile_index",
)


def read_pressures(file: FitFile, timeline: Timeline) -> Recording:
    messages = file["blood_pressure"]
    zone = timeline.zone if timeline.utc_offset is None else timezone(timedelta(seconds=timeline.utc_offset))
    columns = [messages.time, file.clock[messages.index], *(messages[name] for name in FIELDS)]
    recording = Recording(rank=Rank.PHONE)
    for row in zip(*(column.tolist() for column in columns), strict=True):
        time, stamp, systolic, diastolic, mean, pulse, pulse_type, status, user = (
            None if isnan(value) else value for value in row
        )
        if systolic is None or diastolic is None or status in FAILED:
            continue
        stated = status is not None or pulse_type is not None
        pressure = Pressure(
            time=None if time is None else datetime.fromtimestamp(time, zone),
            raw_stamp=str(stamp) if time is None else "",
            systolic=systolic,
            diastolic=diastolic,
            pulse=pulse or None,
            mean=mean or None,
            slot=NO_SLOT if user is None else int(user),
            irregular=(status == IRREGULAR_STATUS or pulse_type == IRREGULAR_PULSE) if stated else None,
        )
        if pressure.plausible:
            recording.pressures.append(pressure)
    if failed := len(messages) - len(recording.pressures):
        recording.warnings.append(f"left out {failed} failed measurement(s)")
    return recording
