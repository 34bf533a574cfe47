"""Where a person's pressure is heading."""

from datetime import datetime

import msgspec
import numpy as np

from agent.analysis import history
from agent.analysis.results import Estimate, Result
from agent.analysis.snapshot import Snapshot
from agent.times import DAY, HOUR
from models.arrays import Floats
from models.pressure import features, forecaster, habits
from models.pressure.features import Features
from models.pressure.forecaster import Forecaster, Targets
from models.pressure.sittings import PRESSURES, Sittings

HORIZONS_H = (0, 12, 24, 48)
FEWEST_SITTINGS, RECENT_DAYS = 7, 730
HABIT_DAYS, EARLIER_SITTINGS = 120, 200  # the default's window: these days or more, and the sittings before


class Prediction(msgspec.Struct, frozen=True):
    horizon_hours: int
    time: datetime
    systolic: Estimate
    diastolic: Estimate


class Forecast(Result, frozen=True, kw_only=True):
    model: str = "default"
    forecasts: list[Prediction] = []


def forecast(snapshot: Snapshot, model: str | None = None) -> Forecast:
    model = model or snapshot.settings.pressure.model
    sittings = history.sittings(snapshot)
    if needs := missing(sittings, snapshot.at, model):
        return Forecast(status="not_enough_data", needs=needs, model=model)
    found = (_by_rfsv if model == "rfsv" else _by_default)(snapshot, sittings)
    return Forecast(
        model=model,
        forecasts=[
            Prediction(
                hours, snapshot.local(snapshot.at + hours * HOUR), *(Estimate.of(*each) for each in row)
            )
            for hours, row in zip(HORIZONS_H, found, strict=True)
        ],
    )


def missing(sittings: Sittings, at: float, model: str) -> str | None:
    """What this model lacks for a forecast from these sittings, if anything."""
    fewest = FEWEST_SITTINGS if model == "default" else features.FEWEST_SITTINGS
    if len(sittings) and at - sittings.time[-1] > history.STALE_DAYS * DAY:
        return history.STALE
    if (recent := len(sittings) - sittings.time.searchsorted(at - RECENT_DAYS * DAY)) < fewest:
        return f"{fewest} sittings from the last two years; there are {recent}."
    return None


def _by_default(snapshot: Snapshot, sittings: Sittings) -> Floats:
    start = history.window_start(sittings.time[-1], HABIT_DAYS).item()
    times = np.append(sittings.between(start, snapshot.at).time, snapshot.at)
    known = history.features(snapshot, times, forecaster.HABITS)
    window, past = _window(sittings, start, {key: values[:-1] for key, values in known.items()})
    fitter = Forecaster(window, past)
    model = snapshot.model(
        "forecast", (window.time[0], window.end[-1]), lambda *_: fitter.fit(), window, past
    )
    hours = np.array(HORIZONS_H, np.float64)
    now = habits.table(known, len(times))[[-1] * len(hours)]
    targets = _targets(snapshot, snapshot.at + hours * HOUR, hours, now)
    return forecaster.estimates(model.run(**fitter.inputs(targets, len(window))))


def default_walk(snapshot: Snapshot, sittings: Sittings, hours_ahead: int, first: int) -> Floats:
    """What `forecast` gave for each sitting from the `first` on, `hours_ahead` before it."""
    origins, found = sittings.time - hours_ahead * HOUR, np.full((len(sittings), 2, 3), np.nan)
    known, then = history.features_at_each(snapshot, [sittings.time, origins], forecaster.HABITS)
    targets = _targets(
        snapshot, sittings.time, np.full(len(origins), hours_ahead), habits.table(then, len(origins))
    )
    seen = sittings.end.searchsorted(origins)
    starts = history.window_start(sittings.time[(seen - 1).clip(0)], HABIT_DAYS)
    for start in np.unique(starts[first:]).tolist():
        begin, end = starts.searchsorted([start, start + 1]).clip(first)
        if count := seen[end - 1]:
            recent = slice(sittings.time.searchsorted(start), count)
            window, past = _window(
                sittings[:count], start, {key: each[recent] for key, each in known.items()}
            )
            found[begin:end] = Forecaster(window, past).walk(
                targets[begin:end], seen[begin:end] - count + len(window)
            )
    return found


def _window(sittings: Sittings, start: float, recent: Features) -> tuple[Sittings, Features]:
    """`recent` are the habits before the sittings from `start` on. Older ones are too slow to read."""
    first = int(sittings.time.searchsorted(start))
    unknown = np.full(min(first, EARLIER_SITTINGS), np.nan)
    return sittings[first - len(unknown) :], {key: np.append(unknown, each) for key, each in recent.items()}


def _targets(snapshot: Snapshot, times: Floats, hours_ahead: Floats, known: Floats) -> Targets:
    treatments = history.treatments(snapshot, times - hours_ahead * HOUR)
    return Targets(times, history.offsets(snapshot, times), hours_ahead, treatments, known)


def _by_rfsv(snapshot: Snapshot, sittings: Sittings) -> Floats:
    from models.pressure import rfsv  # SciPy and scikit-learn are slow to import

    window = sittings[rfsv.window_start(sittings) :]
    arimas, span = rfsv.fit_arima(window), (window.time[0], window.end[-1])
    origins = [np.append(window.time - hours * HOUR, snapshot.at) for hours in HORIZONS_H]
    known = history.features_at_each(snapshot, origins, features.ALL)
    found = np.empty((len(HORIZONS_H), 2, 3))
    for row, (hours, then) in enumerate(zip(HORIZONS_H, known, strict=True)):
        times = np.append(window.time, snapshot.at + hours * HOUR)
        table = rfsv.table(window, arimas, times, history.offsets(snapshot, times), hours, then)
        training, target = rfsv.rows_of(table, slice(-1)), rfsv.rows_of(table, [-1])
        for column, name in enumerate(PRESSURES):
            model = snapshot.model(
                f"rfsv {name} {hours}", span, rfsv.fit, training, window.pressures[:, column]
            )
            found[row, column] = rfsv.predict(model, target)[0]
    return found
