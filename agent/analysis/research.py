"""What the classifiers that a researcher has installed make of a person's exercise tests."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

import msgspec
import numpy as np

from agent.analysis.results import Result
from agent.analysis.snapshot import Snapshot
from agent.store import classifiers, exercise_tests
from drivers.cpet.exercise_test import Breaths
from models.cpet.saved import Card, Classifier
from models.cpet.signals import Unsuitable
from models.onnx_model import Model

RESEARCH_ONLY = "For research only. A label is a classifier's output, not a finding about this person."


class Scored(msgspec.Struct, frozen=True):
    """`skipped` says why a test has no label."""

    id: str
    time: datetime | None
    label: str | None = None
    scores: dict[str, float] | None = None
    skipped: str | None = None


class Research(Result, frozen=True, kw_only=True):
    notice: str = RESEARCH_ONLY
    classifier: Card
    latest: Scored | None = None
    earlier: list[Scored] = []


def with_weight(breaths: Breaths, weight_kg: float | None) -> Breaths:
    return breaths | ({"weight_kg": np.full_like(breaths["time_s"], weight_kg)} if weight_kg else {})


def classify(classifier: Classifier, breaths: Breaths, name: str, time: datetime | None) -> Scored:
    try:
        scores = classifier.scores(breaths)
    except Unsuitable as error:
        return Scored(name, time, skipped=str(error))
    return Scored(name, time, max(scores, key=scores.__getitem__), scores)


def research(installed: classifiers.Installed, snapshot: Snapshot) -> Research:
    classifier = Classifier(msgspec.json.decode(installed.card, type=Card), Model(installed.onnx))
    scored = []
    for each in exercise_tests.read(snapshot.store, snapshot.person.id, snapshot.at):
        breaths = with_weight(each.test.breaths, each.test.subject.weight_kg or snapshot.person.weight_kg)
        scored.append(classify(classifier, breaths, each.id, each.test.start))
    if not scored:
        return Research(
            status="not_enough_data", needs="an imported exercise test.", classifier=classifier.card
        )
    return Research(classifier=classifier.card, latest=scored[-1], earlier=scored[:-1])


def research_analyses(snapshot: Snapshot) -> dict[str, Callable[[Snapshot], object]]:
    return {
        classifiers.TOPIC + each.name: partial(research, each)
        for each in classifiers.installed(snapshot.store)
    }
