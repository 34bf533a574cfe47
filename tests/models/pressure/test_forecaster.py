from dataclasses import replace

import numpy as np
import pytest

from models.pressure import forecaster, habits, process
from models.pressure.sittings import DAY, calendar
from tests.support.cohorts import (
    FIRST_SCORED,
    PLANTED,
    SIMULATORS,
    START,
    Subject,
    commuter,
    lifestyle,
    real_log,
    sittings_of,
)


def steady(count=120, noise=5):
    noises = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.45], [0.45, 0.45]], count)
    return Subject(
        sittings_of(START + DAY / 2 * np.arange(count), np.add([135, 85], noise * noises)), lifestyle()
    )


def test_the_filter_is_the_gaussian_process_that_it_claims_to_be(monkeypatch):
    for name, off in (("OUTLIER_SDS", np.inf), ("RUN_SDS", np.inf), ("WANDER_A_YEAR", 0)):
        monkeypatch.setattr(process, name, off)
    sittings = commuter(0, days=30).sittings
    state = process.Filter(sittings, np.empty((len(sittings), 0)), weekend_sd=0.2)
    assert list(state.steps())[-1] == len(sittings)

    days = np.abs(np.subtract.outer(sittings.time, sittings.time)) / DAY
    weekend = calendar(sittings.time, sittings.utc_offset)["weekend"]
    kernel = 9 + 0.6**2 * np.exp(-days / 40) + 0.35**2 * np.exp(-days / 1.5) + 0.3**2 * np.exp(-days / 0.12)
    kernel += 0.45**2 * (0.416 * np.cos(2 * np.pi * days) + 0.1 * np.cos(4 * np.pi * days))
    kernel += 0.2**2 * np.outer(weekend, weekend) + np.eye(len(days))
    components = (sittings.pressures - state.centre) @ np.linalg.inv(process.TO_MMHG)
    whitened = np.linalg.solve(np.linalg.cholesky(kernel), components)
    assert state.squares[process.MIDDLE_KERNEL] == pytest.approx((whitened**2).sum(axis=0))


@pytest.mark.parametrize("simulator", SIMULATORS)
@pytest.mark.parametrize(("effect", "limit"), [(0, 1.04), (3, 1.07)])
def test_it_comes_close_to_the_oracle_with_honest_intervals(simulator, effect, limit):
    """Looser than the benchmark, which has ten times the people."""
    errors, oracle, covered = [], [], []
    for seed in range(9):
        subject = simulator(seed, effect, PLANTED[seed % 3])
        found, measured = subject.forecasts(), subject.sittings.pressures[FIRST_SCORED:]
        errors.append(subject.error(found[..., 0]))
        oracle.append(subject.error(subject.oracle()))
        covered.append(((found[..., 1] <= measured) & (measured <= found[..., 2])).mean())
    assert np.mean(errors) / np.mean(oracle) < limit
    assert 0.76 < np.mean(covered) < 0.86


def test_it_beats_the_running_mean_on_real_logs(reference):
    logs = [real_log(path) for path in reference.glob("bp/person-0?.csv")]
    shares = [(log.error(log.forecasts()[..., 0]) / log.error(log.running_mean())).mean() for log in logs]
    assert len(shares) == 5
    assert np.mean(shares) < 0.93
    assert max(shares) < 1.05


def test_onnx_agrees_with_the_walk_and_computes_from_its_inputs():
    subject = commuter(2, 4)
    sittings, known = subject.sittings, subject.features(forecaster.HABITS)
    fitter = forecaster.Forecaster(sittings[:-1], {key: values[:-1] for key, values in known.items()})
    table = habits.table(known, len(sittings))
    last = forecaster.Targets(
        sittings.time, sittings.utc_offset, 0 * sittings.time, sittings.treatment, table
    )[-1:]
    model = fitter.fit()

    def run(**changes):
        return forecaster.estimates(model.run(**fitter.inputs(replace(last, **changes), len(sittings) - 1)))[
            0
        ]

    assert run() == pytest.approx(subject.forecasts()[-1])
    assert (
        run(habits=last.habits * [1.3 if factor == "steps" else 1 for factor, _ in known])[0, 0]
        < run()[0, 0] - 1
    )
    assert np.ptp(run(time=last.time + 50 * DAY)[0]) > np.ptp(run()[0])


def test_a_constant_log_gives_its_value_and_an_interval():
    value, low, high = steady(noise=0).forecasts()[-1].T
    assert value == pytest.approx([135, 85])
    assert np.all((low < value - 0.5) & (high > value + 0.5))


def test_an_outlier_hardly_moves_it():
    subject = steady()
    slip = np.outer(np.arange(120) == 110, [90, 0])
    assert np.abs(subject.changed(slip).forecasts() - subject.forecasts())[-9:].max() < 1.5


@pytest.mark.parametrize("drop", [15, 40])
def test_it_follows_a_sudden_shift_within_days(drop):
    after = steady().dropped(drop, day=45).forecasts()[91 + 8 - FIRST_SCORED :, 0, 0]
    assert np.abs(after - (135 - drop)).max() < 6


def test_a_change_of_treatment_restarts_the_level():
    subject = steady(noise=2).dropped(6, day=45)
    noted = replace(subject, sittings=replace(subject.sittings, treatment=1.0 * (np.arange(120) > 90)))
    unaware, aware = (each.forecasts()[91 - FIRST_SCORED :, 0] for each in (subject, noted))
    assert np.ptp(aware[0]) > 1.5 * np.ptp(unaware[0])
    assert abs(aware[2, 0] - 129) < 2 < abs(unaware[2, 0] - 129)


def test_a_level_from_years_ago_soon_gives_way():
    subject = steady().dropped(20, day=45)
    time = subject.sittings.time + 1500 * DAY * (np.arange(120) > 90)
    found = replace(subject, sittings=replace(subject.sittings, time=time)).forecasts()
    assert abs(found[94 - FIRST_SCORED, 0, 0] - 115) < 6
