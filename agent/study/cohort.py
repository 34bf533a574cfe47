"""A labelled cohort, from a table of subjects and their tests."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from agent.analysis.research import with_weight
from agent.errors import Failure
from agent.named_files import read_file
from drivers.cpet.cohort import Subjects, read_breaths, read_subjects, read_test_or_heart_rate
from drivers.cpet.exercise_test import Breaths, ExerciseTest
from drivers.readings import Floats, Ints
from models.cpet import responders
from models.cpet.signals import Inputs, Unsuitable, has_signal

FEWEST_OF_A_LABEL, MOST_SUBJECTS = 3, 2000


@dataclass(frozen=True)
class Cohort:
    subjects: Subjects
    tests: list[Breaths]
    names: list[str]  # of the labels
    labels: Ints

    def shared(self, inputs: Inputs) -> Inputs:
        """Without the signals that some test lacks. A strap gives heart rate alone."""
        signals = tuple(name for name in inputs.signals if all(has_signal(test, name) for test in self.tests))
        return replace(inputs, signals=signals or ("hr",))

    def series(self, inputs: Inputs) -> Floats:
        found = []
        for subject, test in zip(self.subjects.names, self.tests, strict=True):
            try:
                found.append(inputs.of(test))
            except Unsuitable as error:
                raise Failure(f"The test of subject {subject} cannot be used: {error}.") from None
        return np.array(found)


def labels_of(subjects: Subjects) -> list[str]:
    if not subjects.has("label") and subjects.has("bp_before", "bp_after"):
        return responders.labels(subjects.pressure("bp_before"), subjects.pressure("bp_after"))
    return subjects.text("label")


def read_cohort(subjects_file: Path, breaths_file: Path | None) -> Cohort:
    subjects = read_file(subjects_file, read_subjects)
    if len(subjects.names) > MOST_SUBJECTS:
        raise Failure(f"The cohort is larger than the limit of {MOST_SUBJECTS} subjects.")
    counts = Counter(labels := labels_of(subjects))
    if len(counts) < 2 or min(counts.values()) < FEWEST_OF_A_LABEL:
        found = ", ".join(f"{name}: {count}" for name, count in counts.most_common()[-10:])
        raise Failure(
            f"A cohort needs two labels or more, each with {FEWEST_OF_A_LABEL} subjects; it has {found}."
        )
    if breaths_file:
        tables = read_file(breaths_file, lambda data: read_breaths(data, subjects.names))
        tests = [ExerciseTest(each) for each in tables]
    elif subjects.has("file"):
        tests = [
            read_file(subjects_file.parent / name, read_test_or_heart_rate) for name in subjects.text("file")
        ]
    else:
        raise Failure("Give a table of breaths too, or name each subject's test in a column 'file'.")
    first_with: dict[bytes, str] = {}
    for name, test in zip(subjects.names, tests, strict=True):
        if (other := first_with.setdefault(np.array(list(test.breaths.values())).tobytes(), name)) != name:
            raise Failure(f"Subjects {other} and {name} have the same test, which would flatter every score.")
    own_weights = [test.subject.weight_kg for test in tests]
    weights = subjects.numbers("weight_kg").tolist() if subjects.has("weight_kg") else own_weights
    names, numbers = np.unique(labels, return_inverse=True)
    breaths = [with_weight(test.breaths, weight) for test, weight in zip(tests, weights, strict=True)]
    return Cohort(subjects, breaths, names.tolist(), numbers)
