"""RFSV and the models that its paper compares it with, forward in time."""

from collections.abc import Callable, Collection, Iterator
from itertools import pairwise

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from models.arrays import Floats
from models.pressure import rfsv
from models.pressure.features import FEWEST_SITTINGS, Features
from models.pressure.rfsv import Table, Trained
from models.pressure.sittings import HOUR, Sittings

# Fits come at fixed counts of sittings, so that adding later ones changes no earlier forecast.
MOST_FITS, GROWTH = 20, 1.3


def forecasts(
    names: Collection[str], training: Table, pressure: Floats, column: int, targets: Table
) -> Iterator[tuple[str, Floats, float]]:
    """Each model's name, its forecasts of one pressure, and half its interval or NaN."""
    lifestyle = {name: values for name, values in training.items() if name not in rfsv.ARIMA_COLUMNS}
    if "arima" in names:
        yield "arima", targets[rfsv.ARIMA_COLUMNS[column]], np.nan
    if "forest" in names:
        yield "forest", rfsv.forest(lifestyle, pressure).predict(targets), np.nan
    if "forest_arima" in names or "rfsv" in names:
        first = rfsv.forest(training, pressure)
        if "forest_arima" in names:
            yield "forest_arima", first.predict(targets), np.nan
        if "rfsv" in names:
            second = rfsv.refit(first, training, pressure)
            yield "rfsv", second.predict(targets), second.margin(pressure)
    if "svm" in names:
        grid = {"C": [1, 10, 100], "gamma": [0.001, 0.01, 0.1]}
        search = GridSearchCV(SVR(), grid, scoring="neg_mean_absolute_error", cv=3)
        machine = make_pipeline(StandardScaler(), search)
        yield "svm", Trained.of(machine.fit, lifestyle, pressure).predict(targets), np.nan
    if "gradient_boosting" in names:
        boosting = GradientBoostingRegressor(n_estimators=500, learning_rate=0.05, random_state=0)
        yield "gradient_boosting", Trained.of(boosting.fit, lifestyle, pressure).predict(targets), np.nan


def blocks(
    sittings: Sittings, features: Features, hours_ahead: int, first: int
) -> Iterator[tuple[slice, slice, Table, Table]]:
    """For each fit: the sittings that it learns from, those that it forecasts, and the tables of both."""
    seen = sittings.end.searchsorted(sittings.time - hours_ahead * HOUR)
    counts = np.rint(max(seen[first], FEWEST_SITTINGS) * GROWTH ** np.arange(MOST_FITS)).astype(int)
    edges = np.append(seen.searchsorted(counts).clip(first), len(sittings))
    for count, (begin, end) in zip(counts.tolist(), pairwise(edges.tolist()), strict=True):
        if begin < end and count - (start := rfsv.window_start(sittings[:count])) >= FEWEST_SITTINGS:
            span, arimas = sittings[start:end], rfsv.fit_arima(sittings[start:count])
            known = {key: values[start:end] for key, values in features.items()}
            table = rfsv.table(span, arimas, span.time, span.utc_offset, hours_ahead, known)
            training = rfsv.rows_of(table, slice(count - start))
            targets = rfsv.rows_of(table, slice(begin - start, None))
            yield slice(start, count), slice(begin, end), training, targets


def walk(
    names: Collection[str],
    sittings: Sittings,
    features: Features,
    hours_ahead: int,
    first: int,
    progress: Callable[[int, int], None] = lambda fit, most: None,
) -> dict[str, Floats]:
    """Each model's forecasts from the `first` sitting on. `features` are as at `hours_ahead` before."""
    found = {name: np.full((len(sittings), 2, 3), np.nan) for name in names}
    fits = blocks(sittings, features, hours_ahead, first)
    for fit, (learnt, rows, training, targets) in enumerate(fits, 1):
        for column, pressure in enumerate(sittings.pressures[learnt].T):
            for name, values, margin in forecasts(names, training, pressure, column, targets):
                found[name][rows, column] = np.column_stack([values, values - margin, values + margin])
                progress(fit, MOST_FITS)
    return found
