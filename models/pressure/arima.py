"""Seasonal ARIMA on a 12-hour grid, with an exhaustive search of orders, by conditional least squares."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import leastsq
from scipy.signal import lfilter

from models.arrays import Floats
from models.pressure.sittings import HOUR

STEP_S, FIRST_POINT_S = 12 * HOUR, 8 * HOUR  # 08:00 and 20:00, when people mostly measure
SEASON = 2  # one day
Order = tuple[int, int, int, int, int]  # p, d, q, and the seasonal P and Q
ORDERS: list[Order] = list(product(range(3), range(2), range(3), range(2), range(2)))
WARM_UP = 5  # points that some order cannot predict, left out for all so that their scores compare
LARGEST_ROOT = 0.99


@dataclass(frozen=True, slots=True)
class Arima:
    """`ar` and `ma` are whole polynomials in the lag, with the differencing and the season multiplied in."""

    order: Order
    mean: float
    ar: Floats
    ma: Floats

    @classmethod
    def of(cls, order: Order, mean: float, parameters: Floats) -> Arima:
        p, d, q, seasonal_p, _ = order
        ar, ma = np.array([1, *-parameters[:p]]), np.array([1, *parameters[p : p + q]])
        for number, value in enumerate(parameters[p + q :].tolist()):
            if number < seasonal_p:
                ar = np.convolve(ar, [1, *[0] * (SEASON - 1), -value])
            else:
                ma = np.convolve(ma, [1, *[0] * (SEASON - 1), value])
        return cls(order, mean, np.convolve(ar, [1, -1]) if d else ar, ma)

    def errors(self, series: Floats) -> Floats:
        """Of the one-step forecasts."""
        return np.asarray(lfilter(self.ar, self.ma, series - self.mean))

    @property
    def stable(self) -> bool:
        stationary = np.polydiv(self.ar, [1, -1])[0] if self.order[1] else self.ar
        return all(np.abs(np.roots(each)).max(initial=0) < LARGEST_ROOT for each in (stationary, self.ma))

    def forecast(self, time: Floats, values: Floats, targets: Floats, seen: np.ndarray) -> Floats:
        """For each target, from only the first `seen` values. Times are local."""
        grid, series = resample(time, values)
        errors = self.errors(series)
        last = grid.searchsorted(time[(seen - 1).clip(0)] - STEP_S / 2)
        ahead = np.rint((targets - grid[last]) / STEP_S).astype(np.int64).clip(0)
        impulse = lfilter(self.ma, self.ar, np.eye(1, len(grid) + ahead.max() + 1)[0])
        forecasts = np.full(len(targets), np.nan)
        for row in seen.nonzero()[0]:
            point, newest = last[row], seen[row] - 1
            known = errors[point::-1].copy()
            if grid[point] > time[newest]:  # this point leans on the next value, which is not yet known
                known[0] += values[newest] - series[point]
            forecasts[row] = self.mean + impulse[ahead[row] :][: point + 1] @ known
        return forecasts.round(6)


def resample(time: Floats, values: Floats) -> tuple[Floats, Floats]:
    first, last = np.ceil((time[[0, -1]] - FIRST_POINT_S) / STEP_S - 0.5)
    grid = FIRST_POINT_S + STEP_S * np.arange(first, last + 1)
    return grid, np.interp(grid, time, values)


def fit_order(series: Floats, order: Order) -> Arima:
    p, d, q, *seasonal = order
    mean, parameters = series[:WARM_UP].mean() if d else series.mean(), np.zeros(p + q + sum(seasonal))

    def errors(trial: Floats) -> Floats:
        return Arima.of(order, mean, trial).errors(series)[WARM_UP:].clip(-1e6, 1e6)

    if len(parameters):
        with np.errstate(all="ignore"):
            parameters = leastsq(errors, parameters, ftol=1e-4, maxfev=150, full_output=True)[0]
    return Arima.of(order, mean, np.nan_to_num(parameters))


def search(series: Floats) -> Arima:
    """The stable model with the lowest corrected AIC."""
    points, scored = len(series) - WARM_UP, [(np.inf, Arima.of(ORDERS[0], series.mean(), np.empty(0)))]
    for order in ORDERS:
        size = sum(order) - 2 * order[1] + 2  # with the variance, and a mean unless it is differenced away
        if points > 2 * size and (model := fit_order(series, order)).stable:
            variance = np.mean(model.errors(series)[WARM_UP:] ** 2) + 1e-9
            scored.append((points * np.log(variance) + 2 * size * points / (points - size - 1), model))
    return min(scored, key=lambda each: each[0])[1]


def fit(time: Floats, values: Floats) -> Arima:
    return search(resample(time, values)[1])
