"""The two papers' rules, which learn nothing: the flowchart, and the clinical guess at who responds."""

import msgspec
import numpy as np

from agent.errors import Failure
from agent.study.cohort import Cohort
from agent.study.comparison import Comparison, Evaluated, baselines, warnings
from drivers.cpet.cohort import Subjects
from drivers.cpet.columns import folded
from drivers.cpet.exercise_test import GASES
from drivers.cpet.header import SEXES
from models.cpet import flowchart, responders
from models.cpet.evaluation import Plan, evaluate_rule
from models.cpet.references import Body
from models.cpet.scores import Scores

OUTCOME_LABELS = {
    flowchart.HEART_FAILURE: ("hf", "hfref", "chf", "heartfailure"),
    flowchart.METABOLIC: ("metsyn", "mets", "metabolicsyndrome"),
    flowchart.NORMAL: ("normal", "healthy", "control"),
    flowchart.OTHER: ("other", "otherlungdisease", "lungdisease", "copd"),
}
BMI_SLACK = 2


class Path(msgspec.Struct, frozen=True):
    subject: str
    label: str
    peak_low: bool
    threshold_low: bool
    outcome: str


class Flowchart(Comparison, frozen=True):
    paths: list[Path]


class Responder(msgspec.Struct, frozen=True):
    subject: str
    label: str
    fall_percent: float | None
    z: float | None
    clinical_guess: str | None


class Responders(msgspec.Struct, frozen=True):
    subjects: list[Responder]
    clinical_guess: Scores | None


def follow_flowchart(
    cohort: Cohort, normal: flowchart.Normal, peak_column: str | None, threshold_column: str | None
) -> Flowchart:
    """A column of `low` and `normal` stands in for our own verdict."""
    subjects, bodies, notes = cohort.subjects, _bodies(cohort.subjects), []
    if not all(gas in test for test in cohort.tests for gas in GASES):
        raise Failure("The flowchart needs VO2, VCO2 and VE in every test.")
    tested = list(zip(cohort.tests, bodies, strict=True))
    peaks = _verdicts(subjects, peak_column) or [flowchart.peak_is_low(*each, normal) for each in tested]
    thresholds = _verdicts(subjects, threshold_column) or [
        flowchart.threshold_is_low(*each) for each in tested
    ]
    bmis = subjects.numbers("bmi").tolist() if subjects.has("bmi") else [body.bmi for body in bodies]
    paths = []
    for row, (name, body, bmi) in enumerate(zip(subjects.names, bodies, bmis, strict=True)):
        if abs(bmi - body.bmi) > BMI_SLACK:
            notes.append(
                f"Subject {name}'s BMI of {bmi:g} was used, but height and weight give {body.bmi:.1f}."
            )
        outcome = flowchart.outcome(peaks[row], thresholds[row], bmi)
        paths.append(Path(name, cohort.names[cohort.labels[row]], peaks[row], thresholds[row], outcome))

    numbers = {folded(name): number for number, name in enumerate(cohort.names)}
    if unknown := [
        name for name in cohort.names if not any(folded(name) in each for each in OUTCOME_LABELS.values())
    ]:
        notes.append(f"No outcome of the flowchart matches the label {', '.join(unknown)}.")
    predictions = [
        next((numbers[word] for word in OUTCOME_LABELS[path.outcome] if word in numbers), -1)
        for path in paths
    ]
    comparison = baselines(cohort, Plan())
    scores = evaluate_rule(np.array(predictions), cohort.labels, cohort.names)
    comparison.models[f"flowchart-{normal}"] = Evaluated(None, scores, notes + warnings(scores, comparison))
    return Flowchart(**msgspec.structs.asdict(comparison), paths=paths)


def _bodies(subjects: Subjects) -> list[Body]:
    sexes = _one_of(subjects, "sex", {word: sex == "female" for word, sex in SEXES.items()}, "female or male")
    sizes = (subjects.numbers(column).tolist() for column in ("age", "height_cm", "weight_kg"))
    return [Body(*each) for each in zip(sexes, *sizes, strict=True)]


def _verdicts(subjects: Subjects, column: str | None) -> list[bool]:
    return _one_of(subjects, column, {"low": True, "normal": False}, "low or normal") if column else []


def _one_of(subjects: Subjects, column: str, meanings: dict[str, bool], expected: str) -> list[bool]:
    for name, cell in zip(subjects.names, subjects.text(column), strict=True):
        if folded(cell) not in meanings:
            raise Failure(f"Subject {name} has {cell!r} as {column}, which is not {expected}.")
    return [meanings[folded(cell)] for cell in subjects.text(column)]


def find_responders(subjects: Subjects) -> Responders:
    unknown = [None] * len(subjects.names)
    falls, z_scores, guesses, scores = list(unknown), list(unknown), None, None
    if subjects.has("bp_before", "bp_after") or not subjects.has("label"):
        before, after = subjects.pressure("bp_before"), subjects.pressure("bp_after")
        fall = responders.fall_percent(before, after)
        falls, z_scores = fall.round(3).tolist(), responders.z_scores(fall).round(3).tolist()
        labels = responders.labels(before, after)
    else:
        meanings = {"strong": True, "weak": False}
        strong = _one_of(subjects, "label", meanings, "Strong or Weak")
        labels = [responders.STRONG if each else responders.WEAK for each in strong]
    if subjects.has("pebp") or subjects.has("r6bp"):
        guesses = responders.clinical_guess(subjects.pressure("pebp"), subjects.pressure("r6bp"))
        names = [responders.STRONG, responders.WEAK]
        scores = evaluate_rule(np.searchsorted(names, guesses), np.searchsorted(names, labels), names)
    rows = zip(subjects.names, labels, falls, z_scores, guesses or unknown, strict=True)
    return Responders([Responder(*row) for row in rows], scores)
