"""ZAN's text files: sections of `key=value` lines, with the breaths as `B1=`, `B2=` and so on."""

import re
from datetime import tzinfo

import numpy as np

from drivers.cpet.exercise_test import ExerciseTest, valid_breaths
from drivers.cpet.header import with_header
from drivers.exports.grid import number, numbers
from drivers.readings import Unreadable

REQUIRED = ("Zeit", "VO2", "VCO2", "Vin", "tin", "tex")
OPTIONAL = {
    "hr_bpm": "HR",
    "tidal_l": "Vex",
    "tidal_in_l": "Vin",
    "power_w": "Last",
    "speed_kmh": "Geschw.",
    "grade_percent": "Steig.",
}
PHASE_STARTS = ("Rest", "Warmup", "Load", "Recovery")


def is_zan(head: bytes) -> bool:
    return b"[parameter]" in head and b"P=" in head


def read_zan(text: str, zone: tzinfo) -> ExerciseTest:
    lines = [
        (key.strip(), value.strip()) for key, _, value in (line.partition("=") for line in text.splitlines())
    ]
    parameters = [value.split(",", 2) for key, value in lines if key == "P" and value.count(",") >= 2]
    rows = [value.split(",")[1:] for key, value in lines if re.fullmatch(r"B\d+", key)]
    columns = {
        name: numbers([row[place] if place < len(row) - 1 else "" for row in rows]) / (number(divisor) or 1)
        for place, (_, divisor, name) in enumerate(parameters)
        if name in (*REQUIRED, *OPTIONAL.values())
    }
    if missing := [name for name in REQUIRED if name not in columns]:
        raise Unreadable(f"a ZAN exercise test without a column for {' or '.join(missing)}")
    time, breath_s = columns["Zeit"], columns["tin"] + columns["tex"]
    breaths = {
        "time_s": time,
        "vo2_ml_min": columns["VO2"] * 1000,
        "vco2_ml_min": columns["VCO2"] * 1000,
        "ve_l_min": 60 * columns["Vin"] / np.where(breath_s > 0, breath_s, np.nan),
        "phase": np.full(len(time), np.nan),
    } | {key: columns[name] for key, name in OPTIONAL.items() if name in columns}
    stated = dict(lines)
    for phase, name in enumerate(PHASE_STARTS):
        if (start := number(stated.get(name, ""))) > 0 or phase == 0:
            breaths["phase"][~(time < start)] = phase
    # Rows left over from an earlier test may follow the last one.
    end = np.nan_to_num(time).argmax() + 1 if len(time) else 0
    return with_header(valid_breaths({key: values[:end] for key, values in breaths.items()}), lines, zone)
