"""A trained classifier as one ONNX file, which carries its own description."""

from dataclasses import dataclass

import msgspec
import numpy as np

from models.arrays import Floats
from models.cpet.breaths import PHASES, Breaths
from models.cpet.scores import Scores
from models.cpet.signals import SIGNALS, Inputs
from models.cpet.steps import Step
from models.onnx_model import FitError, Model

CARD_KEY, TOLERANCE = "cardiod.classifier", 1e-4
CHECKED_AT_ONCE, MOST_POINTS = 8, 100_000


class Card(msgspec.Struct, frozen=True):
    """`scores` and `protocol_only` are cross-validated, on the cohort that the classifier was trained on."""

    method: str
    labels: list[str]
    inputs: Inputs
    subjects: int
    scores: Scores
    protocol_only: Scores
    warnings: list[str]


@dataclass(frozen=True)
class Classifier:
    card: Card
    model: Model

    def scores(self, breaths: Breaths) -> dict[str, float]:
        """The highest wins."""
        found = self.model.run(series=self.card.inputs.of(breaths)[None])["scores"][0]
        return dict(zip(self.card.labels, found.round(4).tolist(), strict=True))


def export(trained: Step, card: Card, series: Floats) -> Classifier:
    from models.cpet.graphs import graph_of

    model = Model(
        graph_of(trained, series.shape[1], series.shape[2], {CARD_KEY: msgspec.json.encode(card).decode()})
    )
    for first in range(0, len(series), CHECKED_AT_ONCE):
        some = series[first : first + CHECKED_AT_ONCE]
        model.check({"series": some}, {"scores": trained(some)}, TOLERANCE / 2)
    return Classifier(card, model)


def load(graph: bytes) -> Classifier:
    """From a file, which is tried once before it is trusted."""
    from models.cpet.graphs import metadata_of

    try:
        card = msgspec.json.decode(metadata_of(graph).get(CARD_KEY, "{}"), type=Card)
    except msgspec.DecodeError:
        raise FitError("it is no classifier that `cardiod study cohort --save` wrote") from None
    inputs, model = card.inputs, Model(graph)
    length = inputs.points * len(inputs.stretches)
    known = set(inputs.signals) <= set(SIGNALS) and set().union(*inputs.stretches) <= set(PHASES)
    if not (known and 0 < length <= length * inputs.mean_of <= MOST_POINTS):
        raise FitError("it asks for inputs that this version of cardiod cannot give")
    try:
        shape = model.run(series=np.ones((1, len(inputs.signals), length)))["scores"].shape
    except Exception as error:  # onnxruntime's errors share no base class
        raise FitError(f"its graph does not run on the inputs that it names ({error})") from error
    if shape != (1, len(card.labels)):
        raise FitError("its graph does not give one score for each label")
    return Classifier(card, model)
