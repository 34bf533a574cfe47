"""A classifier trained on one file of labelled series and scored on another."""

from math import isnan
from pathlib import Path

import msgspec
import numpy as np

from agent.errors import Failure
from agent.named_files import read_file
from drivers.cpet.cohort import read_series
from drivers.exports.grid import number
from models.cpet.methods import METHODS
from models.cpet.scores import Scores, score
from models.cpet.signals import resampled

SHORTEST, LONGEST, MOST_TRAINING, AT_ONCE = 16, 10_000, 5000, 256


class SeriesResult(msgspec.Struct, frozen=True):
    """`accuracy` and `scores` are of the test series that have a label."""

    model: str
    predictions: list[str]
    accuracy: float | None
    scores: Scores | None


def classify_series(train: Path, test: Path, model: str, seed: int) -> SeriesResult:
    (known, seen), (given, unseen) = read_file(train, read_series), read_file(test, read_series)
    spelt = {number(name): name for name in known}  # a spreadsheet may have made 1.0 of 1 in one file
    given = [
        name if name in known or isnan(number(name)) else spelt.get(number(name), name) for name in given
    ]
    names, labels = np.unique(known, return_inverse=True)
    length = max(SHORTEST, *map(len, seen))
    if "" in known or len(names) < 2:
        raise Failure(f"{train}: every series needs a label, and there must be two labels or more.")
    if length > LONGEST or len(seen) > MOST_TRAINING:
        raise Failure(f"{train} is past the limit of {MOST_TRAINING} series of {LONGEST} values.")
    training, testing = (np.array([[resampled(one, length)] for one in each]) for each in (seen, unseen))
    classifier = METHODS[model].train(training, labels, np.random.default_rng(seed))
    blocks = (testing[first : first + AT_ONCE] for first in range(0, len(testing), AT_ONCE))
    predictions = names[np.concatenate([classifier(block).argmax(1) for block in blocks])]
    truth = np.array(given)
    if not (labelled := truth != "").any():
        return SeriesResult(model, predictions.tolist(), None, None)
    every = np.union1d(names, truth[labelled])
    scores = score(
        every.searchsorted(truth[labelled]), every.searchsorted(predictions[labelled])[None], every.tolist()
    )
    return SeriesResult(model, predictions.tolist(), float((predictions == truth)[labelled].mean()), scores)
