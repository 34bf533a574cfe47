"""Habits and advice in words."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from agent.analysis.follow_up import FollowUp
from agent.analysis.results import Estimate

GUIDELINE = "2025 AHA/ACC high blood pressure guideline"


class General(msgspec.Struct, frozen=True):
    text: str
    source: str = GUIDELINE


AEROBIC = General(
    "In general, 90 to 150 minutes of aerobic exercise a week lowers systolic pressure by 2 to 8 mmHg."
)
DIET = [
    General(
        "In general, a diet rich in vegetables, fruit, whole grains and low-fat dairy (DASH) "
        "lowers systolic pressure by 3 to 8 mmHg."
    ),
    General("In general, eating less than 2,300 mg of sodium a day lowers systolic pressure by 1 to 8 mmHg."),
    General("In general, for those who drink, less alcohol lowers systolic pressure by 3 to 6 mmHg."),
]


@dataclass(frozen=True, slots=True)
class Habit:
    """Values are rounded to `step`, and `doing` takes an `amount`."""

    label: str
    unit: str
    step: float
    amount: Callable[[float], str]
    doing: str


def _clock(hours: float) -> str:
    return "{:02d}:{:02d}".format(*divmod(round(hours * 60) % 1440, 60))


def _duration(minutes: float) -> str:
    return "{} h {:02d} min".format(*divmod(round(minutes), 60))


HABITS = {
    "steps": Habit("Steps", "steps a day", 100, "{:,.0f}".format, "{} steps a day"),
    "sleep_duration": Habit("Sleep", "minutes", 5, _duration, "sleeping {}"),
    "bedtime": Habit("Bedtime", "hours from midnight", 1 / 12, _clock, "going to bed at {}"),
    "wake_time": Habit(
        "Waking", "hours from midnight", 1 / 12, _clock, "getting up, with no less sleep, at {}"
    ),
    "speed": Habit("Walking speed", "m/s", 1 / 36, lambda speed: f"{speed * 3.6:.1f} km/h", "walking at {}"),
    "floors": Habit("Floors", "floors a day", 1, "{:.0f}".format, "climbing {} floors a day"),
    "very_active": Habit(
        "Very active time", "minutes a day", 1, "{:.0f}".format, "{} very active minutes a day"
    ),
}


def personal_text(factor: str, hours: int, usual: float, target: float, effect: Estimate) -> str:
    habit = HABITS[factor]
    lasting = f" for {hours // 24} days" if hours > 24 else ""
    least = f"{-effect.high:.1f}" if effect.high < 0 else "none"
    return (
        f"In your own data, {habit.doing.format(habit.amount(target))}{lasting} instead of your usual "
        f"{habit.amount(usual)} goes with {-effect.value:.1f} mmHg lower systolic pressure "
        f"(likely {least} to {-effect.low:.1f}). That is an association, not proof of a cause."
    )


def follow_up_text(factor: str, found: FollowUp, was_shown: bool) -> str:
    before, after, habit = found.before, found.after, HABITS[factor]
    text = (
        f"After this {'advice first appeared' if was_shown else 'habit first stood out'}, your mean was "
        f"{after.systolic.mean:.0f}/{after.diastolic.mean:.0f} "
        f"({after.start:%Y-%m-%d} to {after.end:%Y-%m-%d}), "
        f"against {before.systolic.mean:.0f}/{before.diastolic.mean:.0f} before."
    )
    if found.habit_changed and before.habit is not None and after.habit is not None:
        verdict = ", which is no clear change" if found.habit_changed == "unchanged" else ""
        text += (
            f" {habit.label} went from {habit.amount(before.habit)} to {habit.amount(after.habit)}{verdict}."
        )
    return f"{text} Pressure also drifts by itself."
