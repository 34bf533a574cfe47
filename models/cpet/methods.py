"""Every classifier, by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from numpy.random import Generator

from models.arrays import Floats, Ints
from models.cpet import comparisons, projections, sparse
from models.cpet.breaths import PHASES
from models.cpet.network import fit_networks
from models.cpet.rocket import fit_rocket
from models.cpet.signals import Inputs
from models.cpet.steps import Chain, Encoding, Step, fit_logistic, fit_ridge

UNCHANGED = Chain([])
NINE_SIGNALS = Inputs(
    ("hr", "sv", "co", "o2-pulse", "vo2-kg", "vt", "ve", "rer", "ve-vco2"), (("exercise",),), 270
)
# A dictionary grows with the square of a series' length, so these take one signal, as in their paper.
OXYGEN_PULSE = replace(NINE_SIGNALS, signals=("o2-pulse",))
SIX_CHANNELS = ("vo2", "vco2", "ve", "vt", "vt-in", "mets")
BY_PHASE = Inputs(SIX_CHANNELS, (("rest", "warmup"), ("exercise",), ("recovery",)), 128, standard=True)
WHOLE_TEST = Inputs((*SIX_CHANNELS, "hr", "rer"), (PHASES,), 128, standard=True, mean_of=6)


@dataclass(frozen=True)
class Method:
    """Three stages: `describe` sees each test alone, `encode` the training tests, `fit` also their labels.

    So the evaluator runs the first once, the second once a fold, and only the last for each permutation.
    """

    fit: Callable[[Floats, Ints, Generator], Step]
    encode: Callable[[Floats, Generator], Encoding] = lambda values, _: (UNCHANGED, values)
    describe: Step = UNCHANGED
    inputs: Inputs = NINE_SIGNALS
    exportable: bool = False

    def train(self, series: Floats, labels: Ints, random: Generator) -> Chain:
        encoder, features = self.encode(self.describe(series), random)
        return Chain([self.describe, encoder, self.fit(features, labels, random)])


METHODS = {
    "default": Method(fit_ridge, fit_rocket, exportable=True),
    "minirocket": Method(fit_ridge, partial(fit_rocket, hydra=False), exportable=True),
    "pca": Method(
        fit_logistic,
        describe=Chain([projections.first_component, projections.phase_statistics]),
        inputs=BY_PHASE,
        exportable=True,
    ),
    "autoencoder": Method(
        fit_logistic,
        describe=Chain([projections.own_autoencoders, projections.phase_statistics]),
        inputs=BY_PHASE,
    ),
    "shared-autoencoder": Method(
        fit_logistic, projections.shared_autoencoder, inputs=BY_PHASE, exportable=True
    ),
    "cnn": Method(fit_networks, inputs=WHOLE_TEST, exportable=True),
    "src": Method(sparse.fit_src, comparisons.alike_channels, inputs=OXYGEN_PULSE),
    "src-al": Method(sparse.fit_src_al, comparisons.alike_channels, inputs=OXYGEN_PULSE),
    "src-al-published": Method(
        sparse.fit_src_al_as_published, comparisons.alike_channels, inputs=OXYGEN_PULSE
    ),
    "dtw": Method(comparisons.fit_nearest, comparisons.by_warping),
    "forest": Method(comparisons.fit_forest),
    "interval-forest": Method(comparisons.fit_forest, comparisons.by_intervals),
    "svm": Method(comparisons.fit_svm, comparisons.alike_channels),
} | {
    f"shape-dtw-{name}": Method(
        comparisons.fit_nearest, partial(comparisons.by_warping, descriptor=descriptor)
    )
    for name, descriptor in comparisons.SHAPE_DESCRIPTORS.items()
}
PROTOCOL_ONLY = Method(comparisons.fit_short_rule)
