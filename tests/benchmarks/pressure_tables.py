"""The shape of Tables 3 to 5 of the RFSV paper: by its protocol, and forward in time.

Its protocol: every reading is a sample, the ARIMA features come from a series interpolated through all
readings, and five shuffled folds are scored. Ours: sittings, earlier data only, from the 31st on.
"""

import argparse
from collections import defaultdict
from unittest.mock import patch

import numpy as np
from sklearn.feature_selection import mutual_info_regression, r_regression
from sklearn.model_selection import KFold

from models.pressure import arima, features, rfsv, rivals, scores
from models.pressure.sittings import DAY, HOUR
from tests.support.cohorts import FIRST_SCORED, PLANTED, virtual_person, watch_wearer

TABLE_3 = ("mean", "svm", "gradient_boosting", "arima", "rfsv")
TABLE_4 = ("forest", "forest_arima", "rfsv")
HORIZONS_H = (0, 12, 24, 48)
SELECTORS = {
    "pearson": lambda samples, pressure, _: np.abs(r_regression(samples, pressure)),
    "information_gain": lambda samples, pressure, _: mutual_info_regression(
        samples, pressure, random_state=0
    ),
    "impurity": lambda _samples, _pressure, forest: forest.feature_importances_,
}


def as_published(person, subject, hours):
    time = np.array([each.time.timestamp() for each in person.measurements])
    pressures = np.array([(each.systolic, each.diastolic) for each in person.measurements], float)
    known = subject.lifestyle.before(time - hours * HOUR, features.ALL)
    table = {f"{factor}_{span}": values for (factor, span), values in known.items()}
    local = time + subject.sittings.utc_offset[0]
    table["measure_time"] = local % DAY / HOUR
    for name, values in zip(rfsv.ARIMA_COLUMNS, pressures.T, strict=True):
        grid, series = arima.resample(local, values)
        one_step = series - arima.search(series).errors(series)
        table[name] = np.interp(local - hours * HOUR, grid, one_step)
    for train, test in KFold(5, shuffle=True, random_state=0).split(time):
        yield rfsv.rows_of(table, train), pressures[train], rfsv.rows_of(table, test), pressures[test]


def forward(_person, subject, hours):
    sittings = subject.sittings
    known = subject.lifestyle.before(sittings.time - hours * HOUR, features.ALL)
    for learnt, rows, training, targets in rivals.blocks(sittings, known, hours, FIRST_SCORED):
        yield training, sittings.pressures[learnt], targets, sittings.pressures[rows]


def forecasts(training, pressure, column, targets, hours):
    names = TABLE_4 if hours else {*TABLE_3, *TABLE_4}
    yield from (
        (name, values) for name, values, _ in rivals.forecasts(names, training, pressure, column, targets)
    )
    if not hours:
        yield "mean", np.full(len(targets["measure_time"]), pressure.mean())
        first = rfsv.forest(training, pressure)
        for name, selector in SELECTORS.items():
            importance = selector(rfsv.matrix(training, first.medians), pressure, first.estimator)
            yield name, rfsv.refit(first, training, pressure, importance).predict(targets)


def measure(protocol, people):
    """By model, horizon and pressure: the mean over people of MAE, RMSE, MAPE and R²."""
    found = defaultdict(list)
    for seed in range(people):
        pairs, traits = defaultdict(list), (seed, 3, PLANTED[seed % 3])
        person, subject = virtual_person(*traits), watch_wearer(*traits)
        for hours in HORIZONS_H:
            for training, known, targets, measured in protocol(person, subject, hours):
                for column in range(2):
                    for name, values in forecasts(training, known[:, column], column, targets, hours):
                        pairs[name, hours, column] += zip(values, measured[:, column], strict=True)
        for key, each in pairs.items():
            values, measured = np.transpose(each)
            found[key].append(list(scores.scores(np.tile(values, (3, 1)).T, measured).values())[:4])
    return {key: np.mean(each, axis=0) for key, each in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=2)
    parser.add_argument("--trees", type=int, default=100)
    options = parser.parse_args()
    for protocol in (as_published, forward):
        with patch.object(rfsv, "TREES", options.trees):
            found = measure(protocol, options.people)

        def both(name, hours=0, score=0, found=found):
            return "/".join(f"{found[name, hours, column][score]:.2f}" for column in range(2))

        print(f"{protocol.__name__}, systolic/diastolic\n  Table 3: MAE, RMSE, MAPE, R²")
        for name in TABLE_3:
            print(f"    {name:18}", *(both(name, score=score) for score in range(4)))
        print(f"  Table 4: MAE at {HORIZONS_H} hours")
        for name in TABLE_4:
            print(f"    {name:18}", *(both(name, hours) for hours in HORIZONS_H))
        print("  Table 5: MAE by way of selecting features")
        for name in ("forest_arima", *SELECTORS, "rfsv"):
            print(f"    {name:18}", both(name), flush=True)


if __name__ == "__main__":
    main()
