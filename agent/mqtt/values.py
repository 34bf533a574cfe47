"""The table of published values. Home Assistant's discovery and the MQTT reference are both made from it."""

from dataclasses import dataclass
from typing import Literal, get_args

from agent.analysis.categories import CATEGORY_IDS
from agent.analysis.forecast import HORIZONS_H
from agent.analysis.readiness import State


@dataclass(frozen=True, slots=True)
class Value:
    """`path` leads into the payload of `topic`. So do `attributes`, which hold what a state cannot."""

    name: str
    topic: str
    path: str
    unit: str | None = None
    # Pressure has no class: with one, US installations would show it in inches of mercury.
    device_class: Literal["timestamp", "enum", "battery", "duration"] | None = None
    options: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    expires_s: int | None = None


CATEGORIES = tuple(CATEGORY_IDS)
READINESS = get_args(State)

PERSON_VALUES = (
    Value("Systolic", "blood_pressure", "latest.systolic", "mmHg"),
    Value("Diastolic", "blood_pressure", "latest.diastolic", "mmHg"),
    Value("Pulse", "blood_pressure", "latest.pulse", "bpm"),
    Value("Measured at", "blood_pressure", "latest.time", device_class="timestamp"),
    *(
        Value(f"{period.title()} {pressure}", "blood_pressure", f"{period}.{pressure}", "mmHg")
        for period in ("average", "morning", "evening")
        for pressure in ("systolic", "diastolic")
    ),
    Value(
        "Category", "blood_pressure", "category_id", None, "enum", CATEGORIES, ("category", "scheme", "needs")
    ),
    *(
        Value(
            f"{pressure.title()} {'in ' + str(hours) + ' h' if hours else 'expected now'}",
            "forecast",
            f"forecasts.{row}.{pressure}.value",
            "mmHg",
            attributes=(f"forecasts.{row}.{pressure}.low", f"forecasts.{row}.{pressure}.high"),
        )
        for row, hours in enumerate(HORIZONS_H)
        for pressure in ("systolic", "diastolic")
    ),
    Value("Advice", "advice", "summary", attributes=("personal", "general", "needs")),
    Value("Heart rate", "heart_rate", "bpm", "bpm", expires_s=15),
    Value("Recovery in 1 min", "recovery", "latest.hrr_60", "bpm", attributes=("latest.time",)),
    Value("Recovery in 2 min", "recovery", "latest.hrr_120", "bpm"),
    Value("Recovery half-life", "recovery", "half_life_s.value", "s", "duration"),
    Value(
        "Readiness",
        "recovery",
        "readiness.state",
        None,
        "enum",
        READINESS,
        ("readiness.text", "readiness.reasons"),
    ),
    Value("Resting heart rate", "recovery", "readiness.resting_hr.week", "bpm"),
    Value("Training form", "recovery", "readiness.load.form", "TRIMP"),
    Value("Peak VO2", "exercise_test", "peak_vo2_ml_min", "mL/min", attributes=("time",)),
)
DEVICE_VALUES = (
    Value("Battery", "device", "battery", "%", "battery"),
    Value("Last seen", "device", "last_seen", device_class="timestamp"),
)
EVENTS = ("reading", "alert", "notice")


def reference() -> str:
    """The table in docs/mqtt.md, which a test compares with this."""
    rows = (
        f"| {each.name} | `{each.topic}` | `{each.path}` | {each.unit or ''} |"
        for each in (*PERSON_VALUES, *DEVICE_VALUES)
    )
    return "\n".join(["| Entity | Topic | Path in the payload | Unit |", "|---|---|---|---|", *rows])
