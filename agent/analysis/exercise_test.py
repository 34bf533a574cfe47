"""What a laboratory's exercise test says about a person."""

from dataclasses import asdict
from datetime import date, datetime
from typing import Literal

import msgspec
import numpy as np

from agent.analysis.results import Result
from agent.analysis.safety import ADULT
from agent.analysis.snapshot import Snapshot
from agent.store import exercise_tests
from agent.store.exercise_tests import StoredTest
from agent.store.people import Person
from drivers.cpet.exercise_test import ExerciseTest, Subject
from models.cpet import references
from models.cpet.breaths import PHASES, Breaths, load_channel, phase_of, phases_are_marked
from models.cpet.summary import Summary, summarise
from models.cpet.thresholds import Threshold, thresholds

Ergometer = Literal["treadmill", "cycle"]


class Phase(msgspec.Struct, frozen=True):
    name: str
    start_s: float
    end_s: float


class Reference(msgspec.Struct, frozen=True):
    peak_vo2_ml_min: float
    percent: float


class ExerciseTestResult(Result, frozen=True, kw_only=True):
    time: datetime | None = None
    valid_rows: int | None = None
    first_s: float | None = None
    last_s: float | None = None
    phases: list[Phase] = []
    phases_estimated: bool | None = None
    peak_vo2_ml_min: float | None = None
    peak_vo2_ml_kg_min: float | None = None
    peak_window_end_s: float | None = None
    rer_at_peak: float | None = None
    peak_ve_l_min: float | None = None
    peak_hr_bpm: float | None = None
    oxygen_pulse_ml: float | None = None
    ve_vco2_slope: float | None = None
    maximal: bool | None = None
    effort: str | None = None
    first_threshold: Threshold | None = None
    second_threshold: Threshold | None = None
    subject: Subject | None = None
    ergometer: Ergometer | None = None
    friend: Reference | None = None
    hansen: Reference | None = None
    notes: list[str] = []


def latest_test(snapshot: Snapshot) -> StoredTest | None:
    return next(reversed(exercise_tests.read(snapshot.store, snapshot.person.id, snapshot.at)), None)


def exercise_test(snapshot: Snapshot) -> ExerciseTestResult:
    if not (latest := latest_test(snapshot)):
        return ExerciseTestResult(
            status="not_enough_data", needs="an imported exercise test from a laboratory."
        )
    return interpret(
        latest.test, subject_of(latest.test, snapshot.person, snapshot.local(latest.time).date())
    )


def subject_of(test: ExerciseTest, person: Person | None, day: date) -> Subject:
    """The file speaks of the day of the test, so the person's own details only fill its gaps."""
    own = Subject(person.sex, person.age(day), person.height_cm, person.weight_kg) if person else Subject()
    return Subject(**asdict(own) | {key: value for key, value in asdict(test.subject).items() if value})


def interpret(test: ExerciseTest, subject: Subject, ergometer: Ergometer | None = None) -> ExerciseTestResult:
    breaths, summary = test.breaths, summarise(test.breaths)
    time, (first, second) = breaths["time_s"], thresholds(breaths)
    if not ergometer and (load := load_channel(breaths)):
        ergometer = "cycle" if load == "power_w" else "treadmill"
    plateau = " and VO2 levelled off" if summary.plateau else ""
    friend, hansen, notes = _references(summary, subject, ergometer)
    return ExerciseTestResult(
        time=test.start,
        valid_rows=len(time),
        first_s=round(float(time[0]), 2),
        last_s=round(float(time[-1]), 2),
        phases=_phases(breaths),
        phases_estimated=not phases_are_marked(breaths),
        peak_vo2_ml_min=round(summary.peak_vo2, 1),
        peak_vo2_ml_kg_min=subject.weight_kg and round(summary.peak_vo2 / subject.weight_kg, 1),
        peak_window_end_s=summary.peak_end_s,
        rer_at_peak=round(summary.rer_at_peak, 3),
        peak_ve_l_min=round(summary.peak_ve, 2),
        peak_hr_bpm=summary.peak_hr,
        oxygen_pulse_ml=summary.oxygen_pulse and round(summary.oxygen_pulse, 1),
        ve_vco2_slope=summary.ve_vco2_slope and round(summary.ve_vco2_slope, 2),
        maximal=summary.maximal,
        effort=f"RER reached {summary.highest_rer:.2f}{plateau}",
        first_threshold=first,
        second_threshold=second,
        subject=subject,
        ergometer=ergometer,
        friend=friend,
        hansen=hansen,
        notes=[*(f"{text[0].upper()}{text[1:]}." for text in test.warnings), *notes],
    )


def _phases(breaths: Breaths) -> list[Phase]:
    time, phase = breaths["time_s"].round(1).tolist(), phase_of(breaths)
    firsts = np.diff(phase, prepend=-1).nonzero()[0].tolist()
    return [
        Phase(PHASES[int(phase[first])], time[first], time[end])
        for first, end in zip(firsts, [*firsts[1:], -1], strict=True)
        if time[end] > time[first]
    ]


def _references(
    summary: Summary, subject: Subject, ergometer: Ergometer | None
) -> tuple[Reference | None, Reference | None, list[str]]:
    if not (subject.sex and subject.age and subject.height_cm and subject.weight_kg):
        missing = ", ".join(key.partition("_")[0] for key, value in asdict(subject).items() if not value)
        return (
            None,
            None,
            [f"The references need what the file and the person's details leave out: {missing}."],
        )
    body = references.Body(subject.sex == "female", subject.age, subject.height_cm, subject.weight_kg)
    expected = [
        equation(body, ergometer == "treadmill") for equation in (references.friend, references.hansen)
    ]
    if subject.age < ADULT:
        return None, None, ["The references are for adults."]
    notes = [] if ergometer else ["The file names no ergometer, so the references are those for a cycle."]
    if not summary.maximal:
        notes.append("The effort may not have been maximal, so the true peak may be higher.")
    # Far outside the bodies that they were fitted on, the equations give less than resting uptake.
    friend, hansen = (
        Reference(round(value, 0), round(100 * summary.peak_vo2 / value, 0))
        if value > 7 * body.weight_kg
        else None
        for value in expected
    )
    return friend, hansen, notes
