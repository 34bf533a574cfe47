"""Chiang, Wong and Dey's (2021) random forest with Shapley-value feature selection, as published."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from models.arrays import Floats
from models.onnx_model import Model
from models.pressure import arima, treeshap
from models.pressure.features import Features
from models.pressure.forest_graph import export_forest
from models.pressure.sittings import DAY, HOUR, PRESSURES, Sittings

Table = dict[str, Floats]  # columns by name

TREES, FEATURE_SHARE = 500, 0.33
WINDOW_SITTINGS, WINDOW_DAYS = 360, 730
ARIMA_COLUMNS = [f"{name}_arima" for name in PRESSURES]


def window_start(sittings: Sittings) -> int:
    return max(
        len(sittings) - WINDOW_SITTINGS,
        int(sittings.time.searchsorted(sittings.time[-1] - WINDOW_DAYS * DAY)),
    )


def fit_arima(sittings: Sittings) -> list[arima.Arima]:
    return [arima.fit(sittings.time + sittings.utc_offset[0], values) for values in sittings.pressures.T]


def table(
    sittings: Sittings,
    arimas: list[arima.Arima],
    time: Floats,
    utc_offset: Floats,
    hours_ahead: int,
    features: Features,
) -> Table:
    """A row for each time, from the features and the sittings of `hours_ahead` before it."""
    columns = {f"{factor}_{hours}": values for (factor, hours), values in features.items()}
    columns["measure_time"] = (time + utc_offset) % DAY / HOUR
    seen, offset = sittings.end.searchsorted(time - hours_ahead * HOUR), sittings.utc_offset[0]
    for name, model, values in zip(ARIMA_COLUMNS, arimas, sittings.pressures.T, strict=True):
        columns[name] = model.forecast(sittings.time + offset, values, time + offset, seen)
    return columns


def rows_of(columns: Table, rows: Any) -> Table:
    return {name: values[rows] for name, values in columns.items()}


def matrix(columns: Table, medians: dict[str, float]) -> Floats:
    """The columns that a model takes, with its training medians where a value is unknown."""
    return np.column_stack([np.nan_to_num(columns[name], nan=median) for name, median in medians.items()])


@dataclass(frozen=True, slots=True)
class Trained:
    estimator: Any
    medians: dict[str, float]

    @classmethod
    def of(cls, fit: Callable[[Floats, Floats], Any], columns: Table, pressure: Floats) -> Trained:
        medians = {
            name: float(np.nanmedian(each)) for name, each in columns.items() if np.isfinite(each).any()
        }
        return cls(fit(matrix(columns, medians), pressure), medians)

    def predict(self, columns: Table) -> Floats:
        return np.asarray(self.estimator.predict(matrix(columns, self.medians)))

    def shapley_values(self, columns: Table) -> Floats:
        return treeshap.shapley_values(self.estimator, matrix(columns, self.medians))

    def margin(self, pressure: Floats) -> float:
        """Half the 80% interval, from a forest's out-of-bag errors. The paper gives no interval."""
        return float(np.quantile(np.abs(pressure - self.estimator.oob_prediction_), 0.8))


def _grow(samples: Floats, pressure: Floats) -> RandomForestRegressor:
    """Its own `fit` clones, seeds and checks for each tree, which takes as long as growing it."""
    random, count, samples = np.random.RandomState(0), len(samples), samples.astype(np.float32)
    drawn = random.multinomial(count, [1 / count] * count, TREES).astype(np.float64)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        trees = [DecisionTreeRegressor(max_features=FEATURE_SHARE, random_state=random) for _ in drawn]
        for tree, weights in zip(trees, drawn, strict=True):
            tree.fit(samples, pressure, sample_weight=weights, check_input=False)
    votes, left_out = np.array([tree.tree_.predict(samples).ravel() for tree in trees]), drawn == 0
    grown = RandomForestRegressor(TREES, max_features=FEATURE_SHARE)
    grown.estimators_, grown.n_features_in_, grown.n_outputs_ = trees, samples.shape[1], 1
    grown.oob_prediction_ = np.ma.array(votes, mask=~left_out).mean(axis=0).filled(pressure.mean())
    return grown


def forest(columns: Table, pressure: Floats) -> Trained:
    return Trained.of(_grow, columns, pressure)


def refit(first: Trained, columns: Table, pressure: Floats, importance: Floats | None = None) -> Trained:
    """On the better half of the features: by mean absolute Shapley value, unless another measure is given."""
    if importance is None:
        importance = np.abs(first.shapley_values(columns)).mean(axis=0)
    names = np.array(list(first.medians))[np.argsort(-importance, kind="stable")].tolist()
    return forest({name: columns[name] for name in names[: (len(names) + 1) // 2]}, pressure)


def fit(columns: Table, pressure: Floats) -> Model:
    trained = refit(forest(columns, pressure), columns, pressure)
    details = {"medians": trained.medians, "margin": trained.margin(pressure)}
    return export_forest(trained.estimator, matrix(columns, trained.medians), details)


def predict(model: Model, columns: Table) -> Floats:
    """A row for each target: value, low and high."""
    value = model.run(samples=matrix(columns, model.details["medians"]))["mean"]
    return np.asarray(value + model.details["margin"] * np.array([0, -1, 1]))
