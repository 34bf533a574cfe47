"""Accuracy and CPU time of the series classifiers on UCR sets, with their given split.

python -m tests.benchmarks.series_accuracy [--folder FOLDER] [MODEL...]

The model `aeon` is that library's MiniRocket classifier, as a peer. It is timed once it has been compiled.
Install it in an environment of its own: it needs older libraries than the lock has.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from drivers.cpet.cohort import read_series
from models.cpet.methods import METHODS

SEEDED = {"default", "minirocket", "aeon"}
AEON_SCRIPT = """import sys, numpy
from aeon.classification.convolution_based import MiniRocketClassifier
train, test = map(numpy.loadtxt, sys.argv[1:])
MiniRocketClassifier().fit(train[:, 1:], train[:, 0]).predict(test[:, 1:])"""


def predict(model, train, labels, test, seed):
    if model == "aeon":
        from aeon.classification.convolution_based import MiniRocketClassifier

        return MiniRocketClassifier(random_state=seed).fit(train, labels).predict(test)
    return METHODS[model].train(train, labels, np.random.default_rng(seed))(test).argmax(1)


def print_whole_processes(train):
    """From start to exit, as a user meets them. The first run of each fills its caches."""
    files = [str(train), str(train.with_name(train.name.replace("TRAIN", "TEST")))]
    ours = ["from agent.cli import main; main()", "study", "series"]
    for name, program in {"cardiod study series": ours, "a script with aeon": [AEON_SCRIPT]}.items():
        for _ in range(2):
            before = sum(os.times()[2:4])
            subprocess.run([sys.executable, "-c", *program, *files], check=True, capture_output=True)
        print(f"{name} on {train.name}: {sum(os.times()[2:4]) - before:.2f} CPU-s")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder", type=Path, default=Path(os.environ["CARDIOD_REFERENCE_DATA"]) / "ucr")
    parser.add_argument(
        "models", nargs="*", default=["default", "minirocket", "src", "src-al", "svm", "forest"]
    )
    options, sets = parser.parse_args(), {}
    for path in sorted(options.folder.glob("*_TRAIN.tsv")):
        (known, train), (truth, test) = (
            read_series(path.with_name(path.name.replace("TRAIN", part)).read_bytes())
            for part in ("TRAIN", "TEST")
        )
        names, labels = np.unique(known, return_inverse=True)
        sets[path.name.removesuffix("_TRAIN.tsv")] = (
            np.array(train)[:, None],
            labels,
            np.array(test)[:, None],
            names.searchsorted(truth),
        )
    print(f"{'':18}", *(f"{name[:14]:>14}" for name in [*sets, "mean"]))
    for model in options.models:
        if model == "aeon":
            predict(model, *next(iter(sets.values()))[:3], 0)
        runs = np.empty((len(sets), 5 if model in SEEDED else 1, 2))
        for row, (train, labels, test, truth) in enumerate(sets.values()):
            for seed in range(runs.shape[1]):
                began = time.process_time()
                runs[row, seed] = (
                    (predict(model, train, labels, test, seed) == truth).mean(),
                    time.process_time() - began,
                )
        cells = [*runs.mean(1), runs.mean((0, 1))]
        print(f"{model:18}", *(f"{accuracy:6.3f} {cpu:6.2f}s" for accuracy, cpu in cells), flush=True)
        if model in SEEDED:
            print(f"{'  mean by seed':18}", *runs[..., 0].mean(0).round(3))
    if "aeon" in options.models:
        print_whole_processes(max(options.folder.glob("*_TRAIN.tsv"), key=lambda path: path.stat().st_size))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
