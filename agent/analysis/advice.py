"""Which of a person's own habits goes with lower pressure, and what guidelines say to everyone."""

from collections.abc import Callable

import msgspec
import numpy as np

from agent.analysis import history, safety
from agent.analysis.results import Estimate, Result
from agent.analysis.snapshot import Snapshot
from models.pressure import evidence, features

WINDOW_DAYS = 180
GUIDELINE = "2025 AHA/ACC high blood pressure guideline"
EXERCISE = {"steps", "speed", "floors", "very_active"}


class Personal(msgspec.Struct, frozen=True):
    factor: str
    text: str
    effect_mmhg: Estimate


class General(msgspec.Struct, frozen=True):
    text: str
    source: str = GUIDELINE


class Advice(Result, frozen=True, kw_only=True):
    summary: str
    personal: list[Personal] = []
    general: list[General] = []


def _clock(hours: float) -> str:
    return "{:02d}:{:02d}".format(*divmod(round(hours * 12) * 5 % 1440, 60))


WORDING: dict[str, Callable[[float], str]] = {
    "steps": lambda steps: f"{round(steps, -2):,.0f} steps a day",
    "sleep_duration": lambda minutes: f"{minutes / 60:.1f} hours of sleep",
    "bedtime": lambda hours: f"going to bed at {_clock(hours)}",
    "wake_time": lambda hours: f"getting up at {_clock(hours)}",
    "speed": lambda speed: f"walking at {speed * 3.6:.1f} km/h",
    "floors": lambda floors: f"{floors:.0f} floors a day",
    "very_active": lambda minutes: f"{minutes:.0f} very active minutes a day",
}
AEROBIC = General(
    "In general, 90 to 150 minutes of aerobic exercise a week lowers systolic pressure by 2 to 8 mmHg."
)
DIET = [
    General("In general, eating less than 2,300 mg of sodium a day lowers systolic pressure by 1 to 8 mmHg."),
    General("In general, drinking less alcohol lowers systolic pressure by 3 to 6 mmHg."),
]


def advice(snapshot: Snapshot) -> Advice:
    if reason := safety.outside_guidelines(snapshot):
        return Advice(summary=reason)
    held_back = safety.exercise_held_back(snapshot)
    general = DIET if held_back else [AEROBIC, *DIET]

    sittings, habits = history.sittings(snapshot, WINDOW_DAYS), {}
    if len(sittings) >= evidence.FEWEST_SITTINGS:
        habits = evidence.usable(
            features.habits(history.lifestyle(snapshot, sittings.time[0]), sittings.time)
        )
    if not habits:
        needs = f"{evidence.FEWEST_SITTINGS} sittings in {WINDOW_DAYS} days, with steps or sleep before them."
        summary = held_back or "There is too little data to link your habits to your pressure."
        return Advice(status="not_enough_data", needs=needs, summary=summary, general=general)

    model = snapshot.model("advice", (sittings.time[0], sittings.time[-1]), evidence.fit, sittings, habits)
    personal = []
    for index in model.details["advised"]:
        factor, hours = model.details["habits"][index]
        if (factor, hours) in habits and not (held_back and factor in EXERCISE):
            usual, target = np.nanpercentile(
                habits[factor, hours], [50, 50 + 30 * evidence.FACTORS[factor][0]]
            )
            change = np.eye(len(model.details["habits"]))[[index]] * (target - usual)
            effect = Estimate.of(**{name: values[0] for name, values in model.run(change=change).items()})
            text = (
                f"For you, {WORDING[factor](target)} instead of the usual {WORDING[factor](usual)} goes with "
                f"{-effect.value:.1f} mmHg lower systolic pressure. "
                "That is an association, not proof of a cause."
            )
            personal.append(Personal(factor, text, effect))
    summary = held_back or (
        "One habit stands out." if personal else "No habit stands out in your data so far."
    )
    return Advice(summary=summary, personal=personal, general=general)
