"""The recovery curves on one runner's pauses, and the stops of twelve cycle tests as a strap's stream."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from agent.analysis.recovery import recovery
from agent.analysis.recovery_scores import score
from agent.store import people
from agent.store.database import Store
from models.recovery import scoring
from tests.support.heart_data import cycle_tests, grouped, run_pauses, through_strap
from tests.support.hearts import as_at

REFERENCE = Path(os.environ["CARDIOD_REFERENCE_DATA"])
PHASES = 10


def curves():
    pauses = run_pauses(REFERENCE)
    for name, (fit, _) in scoring.MODELS.items():
        for protocol, splits in (("grouped", grouped(pauses)), ("forward", scoring.forward(pauses))):
            found = score(scoring.errors(name, pauses, splits))
            bands = ", ".join(
                f">{band.above_s} s {band.coverage:.1%} of {band.pauses}" for band in found.by_rest
            )
            print(f"{name}, {protocol}: RMSE {found.rmse}, coverage {found.coverage:.1%} ({bands})")
        began = time.process_time()
        model = fit(pauses)
        print(f"{name}: fit and export {time.process_time() - began:.3f} CPU-s; {model.details}")


def stops():
    """Where the beats fall within the clock's seconds moves a stop a little, so each test is played often."""
    worst = []
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
        for beats, expected in cycle_tests(REFERENCE):
            misses = []
            for phase in range(PHASES):
                person = people.add(store, f"{expected['id']} {phase}")
                through_strap(store, person, beats, phase=phase / PHASES)
                if found := recovery(as_at(store, person, time.time(), live=True)).latest:
                    misses.append([found.hrr_60 - expected["hrr60"], found.hrr_120 - expected["hrr120"]])
            if misses:
                worst.append(np.abs(misses).max(axis=1))
            print(
                f"test {expected['id']:.0f}: found {len(misses)} of {PHASES} times",
                *worst[-1].round(1)[: len(misses)],
            )
    worst = np.concatenate(worst)
    print(
        f"both figures within 3 bpm in {(worst.round(1) <= 3).sum()} of {len(worst)}; worst {worst.max():.1f}"
    )


if __name__ == "__main__":
    curves()
    stops()
