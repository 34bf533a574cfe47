"""The default forecaster's accuracy on real logs and simulated people, and what each part brings."""

import csv
import os
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import numpy as np

from models.pressure import features, forecaster, process, rivals
from tests.support.cohorts import FIRST_SCORED, PLANTED, SIMULATORS, commuter, real_log

PEOPLE, PEOPLE_FOR_PARTS = 90, 30  # the constants were chosen on seeds from 1000 on
LOGS = sorted(Path(os.environ["CARDIOD_REFERENCE_DATA"], "bp").glob("person-0?.csv"))
APART = np.diag(process.NOISE_MMHG)
VARIANTS = {
    "as shipped": [],
    "without heavy tails": [(process, "OUTLIER_SDS", np.inf)],
    "without the test for a new level": [(process, "RUN_SDS", np.inf)],
    "each pressure on its own": [(process, "TO_MMHG", APART), (forecaster, "TO_MMHG", APART)],
}


def covered(subject, forecasts):
    measured = subject.sittings.pressures[FIRST_SCORED:]
    return ((forecasts[..., 1] <= measured) & (measured <= forecasts[..., 2])).mean(axis=0)


def share(subject, forecasts):
    """Of the running mean's error, as the mean of both pressures."""
    return (subject.error(forecasts[..., 0]) / subject.error(subject.running_mean())).mean()


def against_oracle(subjects, changed=lambda subject: subject):
    errors = [(each := changed(subject)).error(each.forecasts()[..., 0]) for subject in subjects]
    return (
        np.mean(errors, axis=0) / np.mean([each.error(each.oracle()) for each in subjects], axis=0)
    ).mean()


def with_pulse(path, subject):
    """The last sitting's pulse takes the place of two habits, so that it can act in either direction."""
    with path.open() as log:
        rows = sorted((row["time"], row["pulse"] or "nan") for row in csv.DictReader(log))
    times = np.array([datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp() for time, _ in rows])
    pulse = np.array([np.nan, *(pulse for _, pulse in rows)], float)[
        times.searchsorted(subject.sittings.time)
    ]
    return subject.forecasts({("steps", 24): pulse, ("bedtime", 24): pulse})


def main():
    logs = [real_log(path) for path in LOGS]
    print("Real logs, MAE as a share of the running mean's: default, RFSV; the default's coverage")
    table = []
    for path, log in zip(LOGS, logs, strict=True):
        rfsv = rivals.walk(["rfsv"], log.sittings, log.features(features.ALL), 0, FIRST_SCORED)["rfsv"]
        default = log.forecasts()
        table.append([share(log, default), share(log, rfsv[FIRST_SCORED:]), covered(log, default).mean()])
        print(f"  {path.stem}, {len(log.sittings)} sittings: {np.round(table[-1], 3)}")
    print(f"  mean: {np.mean(table, axis=0).round(3)}")

    print(f"{PEOPLE} simulated people a row, systolic and diastolic")
    for simulator in SIMULATORS:
        for effect in (0, 3):
            found = []
            for seed in range(PEOPLE):
                subject = simulator(seed + PEOPLE * effect, effect, PLANTED[seed % 3])
                default = subject.forecasts()
                found.append(
                    [
                        subject.error(default[..., 0]),
                        subject.error(subject.oracle()),
                        covered(subject, default),
                    ]
                )
            error, oracle, coverage = np.mean(found, axis=0)
            print(
                f"  {simulator.__name__}, {effect} mmHg: "
                f"{(error / oracle).round(3)} × oracle, covers {coverage.round(3)}"
            )

    print(
        "Parts: real logs against the running mean; commuters, also with a 20 mmHg drop, against the oracle"
    )
    commuters = [commuter(seed) for seed in range(PEOPLE_FOR_PARTS)]
    for name, changes in VARIANTS.items():
        with ExitStack() as stack:
            for change in changes:
                stack.enter_context(patch.object(*change))
            real = np.mean([share(log, log.forecasts()) for log in logs])
            dropped = against_oracle(commuters, lambda subject: subject.dropped(20))
            print(f"  {name}: {real:.3f}, {against_oracle(commuters):.3f}, {dropped:.3f}")
    real = np.mean([share(log, with_pulse(path, log)) for path, log in zip(LOGS, logs, strict=True)])
    print(f"  with the last pulse as an input: {real:.3f}")


if __name__ == "__main__":
    main()
