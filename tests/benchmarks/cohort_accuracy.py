"""The classifiers on Brown et al.'s 30 patients: as they are, with recovery cut short, and shuffled.

python -m tests.benchmarks.cohort_accuracy [MODEL...]
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from agent.study.cohort import read_cohort
from agent.study.comparison import baselines, compare, train
from models.cpet.breaths import EXERCISE, RECOVERY, phase_of
from models.cpet.evaluation import Plan, evaluate
from models.cpet.methods import METHODS

SHORTEST_RECOVERY_S, SHUFFLES = 39, 20
PLAN = Plan(permutations=0)


def cut_short(test):
    kept = test["time_s"] <= test["time_s"][phase_of(test) == RECOVERY][0] + SHORTEST_RECOVERY_S
    return {name: values[kept] for name, values in test.items()}


def print_phase_errors(tests):
    for hidden in ({"phase"}, {"phase", "speed", "grade_percent"}):
        bare = [{name: values for name, values in test.items() if name not in hidden} for test in tests]
        agree = [
            ((phase_of(a) > EXERCISE) == (phase_of(b) > EXERCISE)).mean()
            for a, b in zip(tests, bare, strict=True)
        ]
        same = [(phase_of(a) == phase_of(b)).mean() for a, b in zip(tests, bare, strict=True)]
        print(
            f"without {sorted(hidden)}: same phase {np.mean(same):.2f}, recovery alone {np.mean(agree):.2f}"
        )


def main():
    folder = Path(os.environ["CARDIOD_REFERENCE_DATA"]) / "brown2022"
    cohort = read_cohort(folder / "subjects.csv", folder / "breaths.csv")
    print_phase_errors(cohort.tests)
    short = replace(cohort, tests=list(map(cut_short, cohort.tests)))
    print("protocol alone:", *(baselines(each, PLAN).protocol_only.accuracy for each in (cohort, short)))
    for name in sys.argv[1:] or ["pca", "autoencoder", "shared-autoencoder", "cnn", "default"]:
        method, random = METHODS[name], np.random.default_rng(0)
        inputs = cohort.shared(method.inputs)
        whole, cut = (compare(each, {name: inputs}, PLAN, lambda *_: None) for each in (cohort, short))
        series = cohort.series(inputs)
        shuffled = [
            evaluate(
                method, series, random.permutation(cohort.labels), cohort.names, Plan(5, 1, 0, seed)
            ).accuracy.value
            for seed in range(SHUFFLES)
        ]
        print(f"{name}: {whole.models[name].scores.accuracy}", end=", ")
        print(f"cut short {cut.models[name].scores.accuracy.value}, shuffled {np.mean(shuffled):.3f}", end="")
        if method.exportable:
            unseen, source = (
                short.series(inputs),
                method.train(series, cohort.labels, np.random.default_rng(PLAN.seed)),
            )
            found = train(cohort, name, inputs, whole).model.run(series=unseen)["scores"]
            print(f", ONNX differs by {np.abs(found - source(unseen)).max():.0e}", end="")
        print(flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
