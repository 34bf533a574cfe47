"""Which of a person's own habits goes with lower pressure, and what guidelines say to everyone."""

from datetime import datetime

import msgspec
import numpy as np

from agent.analysis import advice_wording as wording
from agent.analysis import history, safety
from agent.analysis.advice_wording import General
from agent.analysis.follow_up import FollowUp, follow_up
from agent.analysis.results import Estimate, Result
from agent.analysis.snapshot import Snapshot
from agent.store import advice as shown
from agent.times import DAY
from models.arrays import Floats
from models.onnx_model import Model
from models.pressure import evidence, habits
from models.pressure.features import FEWEST_SITTINGS, Features
from models.pressure.sittings import Sittings

WINDOW_DAYS, WINDOW_SITTINGS = 240, 1500
TARGET_PERCENTILES = (80, 90)  # the second is for a habit that hardly varies
LONGEST_SLEEP_MINUTES = 540
NEEDS = f"{FEWEST_SITTINGS} recent sittings with steps or sleep recorded before them."


class Personal(msgspec.Struct, frozen=True, kw_only=True):
    """`effect_mmhg` is the change of systolic pressure that goes with `target` in place of `usual`."""

    factor: str
    text: str
    effect_mmhg: Estimate
    usual: float
    target: float
    unit: str
    window_hours: int
    since: datetime
    follow_up: FollowUp | None = None
    follow_up_text: str | None = None


class Advice(Result, frozen=True, kw_only=True):
    summary: str
    personal: list[Personal] = []
    general: list[General] = []


class Point(msgspec.Struct, frozen=True):
    time: datetime
    habit: float
    systolic: float
    diastolic: float


def advice(snapshot: Snapshot) -> Advice:
    if reason := safety.outside_guidelines(snapshot):
        return Advice(summary=reason)
    held_back = safety.exercise_held_back(snapshot)
    general = wording.DIET if held_back else [wording.AEROBIC, *wording.DIET]

    sittings = history.sittings(snapshot)
    window, known = _window(sittings), {}
    stale = len(window) and snapshot.at - window.time[-1] > history.STALE_DAYS * DAY
    if len(window) >= FEWEST_SITTINGS and not stale:
        known = history.features(snapshot, window.time, habits.HABITS, hindsight=True)
    if not any(np.isfinite(values).sum() >= FEWEST_SITTINGS for values in known.values()):
        summary = held_back or "There is too little data to link your habits to your pressure."
        needs = history.STALE if stale else NEEDS
        return Advice(status="not_enough_data", needs=needs, summary=summary, general=general)

    personal = _personal(snapshot, sittings, known, safety.EXERCISE_FACTORS if held_back else set())
    summary = "No habit stands out in your data so far. What follows is general advice."
    if personal:
        summary = "One habit stands out." if len(personal) == 1 else f"{len(personal)} habits stand out."
    return Advice(summary=held_back or summary, personal=personal, general=general)


def points(snapshot: Snapshot, factor: str, window_hours: int) -> list[Point]:
    """The sittings behind a piece of advice, each with the habit before it."""
    window, key = _window(history.sittings(snapshot)), (factor, window_hours)
    if not len(window):
        return []
    values = history.features(snapshot, window.time, [key], hindsight=True)[key]
    return [
        Point(snapshot.local(window.time[row]), values[row].item(), *window.pressures[row].round(1).tolist())
        for row in np.isfinite(values).nonzero()[0]
    ]


def _window(sittings: Sittings) -> Sittings:
    if not len(sittings):
        return sittings
    start = history.window_start(sittings.time[-1], WINDOW_DAYS).item()
    return sittings.between(start, np.inf)[-WINDOW_SITTINGS:]


def _personal(snapshot: Snapshot, sittings: Sittings, known: Features, barred: set[str]) -> list[Personal]:
    window = _window(sittings)
    model = snapshot.model("advice", (window.time[0], window.end[-1]), evidence.fit, window, known)
    standing, personal = shown.standing(snapshot.store, snapshot.person.id, snapshot.at), []
    for found in model.details["factors"]:
        factor, hours = found["factor"], found["hours"]
        if factor in barred or not (factor in standing or found["since"]):
            continue
        # Advice appears when it is first shown. In a look back, that is when the evidence first sufficed.
        since = standing.get(factor) or (snapshot.at if snapshot.live else found["since"])
        if not (change := _change(model, factor, known[factor, hours])):
            continue
        usual, target, effect = change
        outcome = follow_up(snapshot, sittings, factor, since)
        outcome_text = wording.follow_up_text(factor, outcome, factor in standing) if outcome else None
        personal.append(
            Personal(
                factor=factor,
                text=wording.personal_text(factor, hours, usual, target, effect),
                effect_mmhg=effect,
                usual=usual,
                target=target,
                unit=wording.HABITS[factor].unit,
                window_hours=hours,
                since=snapshot.local(since),
                follow_up=outcome,
                follow_up_text=outcome_text,
            )
        )
    new = {each.factor for each in personal} - standing.keys()
    turned = standing.keys() - {found["factor"] for found in model.details["factors"]}
    if snapshot.live and (new or turned):
        shown.record(snapshot.store, snapshot.person, snapshot.at, new, turned)
    return personal


def _change(model: Model, factor: str, values: Floats) -> tuple[float, float, Estimate] | None:
    """The usual value, a better one that the person has often reached, and the effect of the difference."""
    direction, step = habits.FACTORS[factor][0], wording.HABITS[factor].step
    healthier = direction * values[np.isfinite(values)]
    if not len(healthier):
        return None
    if factor == "sleep_duration":
        healthier = healthier.clip(max=LONGEST_SLEEP_MINUTES)
    usual, *better = (np.rint(np.percentile(healthier, [50, *TARGET_PERCENTILES]) / step) * step).tolist()
    if (target := next((each for each in better if each > usual), None)) is None:
        return None
    change = direction * (target - usual) * np.equal([list(habits.FACTORS)], factor)
    effect = Estimate.of(**{name: each[0] for name, each in model.run(change=change).items()})
    return (round(direction * usual, 3), round(direction * target, 3), effect) if effect.value < 0 else None
