"""How good forecasts were. They have the axes: sitting; pressure; value, low and high."""

import numpy as np

from models.arrays import Floats, running_total

RECENT_ERRORS = 100


def running_mean(pressures: Floats, seen: np.ndarray) -> Floats:
    found = np.full((len(seen), 2, 3), np.nan)
    found[..., 0] = running_total(pressures)[seen] / np.where(seen, seen, np.nan)[:, None]
    return found


def with_intervals(forecasts: Floats, pressures: Floats, seen: np.ndarray) -> Floats:
    """Gives forecasts without an interval one from their earlier errors, at first the running mean's."""
    values = forecasts[..., 0]
    errors = np.abs(np.where(np.isnan(values), running_mean(pressures, seen)[..., 0], values) - pressures)
    filled, first = forecasts.copy(), int(seen.searchsorted(1))
    for row in (np.isnan(forecasts[:, 0, 1]) & np.isfinite(values[:, 0]) & (seen > first)).nonzero()[0]:
        earlier = np.sort(errors[max(first, seen[row] - RECENT_ERRORS) : seen[row]], axis=0)
        margin = earlier[int(0.8 * len(earlier))]
        filled[row, :, 1], filled[row, :, 2] = values[row] - margin, values[row] + margin
    return filled


def scores(forecasts: Floats, measured: Floats) -> dict[str, float | None]:
    """Of one pressure. R² is unknown for a constant log."""
    value, low, high = forecasts.T
    errors, variance = value - measured, measured.var()
    found = {
        "mae": np.abs(errors).mean(),
        "rmse": np.sqrt((errors**2).mean()),
        "mape": 100 * np.abs(errors / measured).mean(),
        "r2": 1 - (errors**2).mean() / variance if variance > 1e-9 else np.nan,
        "coverage": ((low <= measured) & (measured <= high)).mean(),
    }
    return {name: round(float(score), 3) if np.isfinite(score) else None for name, score in found.items()}


def paired_test(one: Floats, other: Floats, measured: Floats) -> tuple[float, float | None]:
    """How much greater the first's absolute error is, and the two-sided p of a paired t-test."""
    from scipy.special import stdtr  # slow to import, and one model alone needs no test

    apart = np.abs(one - measured) - np.abs(other - measured)
    if len(apart) < 2 or apart.std() < 1e-9:
        return round(float(apart.mean()), 3), None
    t = apart.mean() / apart.std(ddof=1) * np.sqrt(len(apart))
    return round(float(apart.mean()), 3), float(f"{2 * stdtr(len(apart) - 1, -abs(t)):.3g}")
