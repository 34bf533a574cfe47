import numpy as np
import onnx
import pytest
from scipy.signal import lfilter
from scipy.stats import ttest_rel
from sklearn import metrics
from sklearn.ensemble import RandomForestRegressor
from statsmodels.tsa.statespace.sarimax import SARIMAX

from models.pressure import arima, features, rfsv, rivals, scores, treeshap
from models.pressure.forest_graph import export_forest
from tests.support.cohorts import sittings_of, watch_wearer


def series_of(ar, ma, count=600):
    return 130 + lfilter(ma, ar, np.random.default_rng(1).normal(0, 5, count))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("order", "ar", "ma"),
    [
        ((1, 0, 1, 0, 0), [1, -0.7], [1, 0.3]),
        ((0, 1, 1, 0, 0), [1, -1], [1, -0.6]),
        ((1, 0, 0, 1, 1), np.convolve([1, -0.4], [1, 0, -0.7]), [1, 0, 0.3]),
    ],
)
def test_arima_agrees_with_statsmodels(order, ar, ma):
    series = series_of(ar, ma)
    ours = arima.fit_order(series, order)
    theirs = SARIMAX(series - ours.mean, order=order[:3], seasonal_order=(order[3], 0, order[4], 2)).fit(
        disp=False
    )
    assert ours.ma == pytest.approx(theirs.polynomial_reduced_ma, abs=0.02)
    assert ours.errors(series)[30:] == pytest.approx(theirs.resid[30:], abs=0.3)

    time = arima.FIRST_POINT_S + arima.STEP_S * np.arange(len(series) + 4.0)
    ahead = ours.forecast(time[:-4], series, time[-4:], np.full(4, len(series)))
    assert ahead == pytest.approx(ours.mean + theirs.forecast(4), abs=0.3)


def test_the_order_search_finds_a_daily_season():
    series = series_of([1, 0, -0.8], [1])
    best = arima.search(series)
    assert best.ar[2] == pytest.approx(-0.8, abs=0.2)
    assert best.errors(series).std() == pytest.approx(5, rel=0.08)


def test_arima_never_interpolates_across_its_target():
    time = np.cumsum(np.random.default_rng(2).uniform(0.1, 3, 80)) * arima.STEP_S
    values = series_of([1, -0.7], [1], 80)
    model, rows = arima.fit(time, values), np.arange(1, 80)
    alone = [model.forecast(time[:row], values[:row], time[[row]], np.array([row]))[0] for row in rows]
    assert model.forecast(time, values, time[1:], rows) == pytest.approx(alone)


@pytest.mark.parametrize(("rows", "columns", "noise"), [(150, 30, 1), (200, 2, 1), (20, 5, 1), (20, 3, 0)])
def test_treeshap_agrees_with_shap(rows, columns, noise):
    shap = pytest.importorskip("shap")
    random = np.random.default_rng(rows)
    samples = random.normal(size=(rows, columns)).round(1)
    target = noise * (samples[:, 0] * samples[:, 1] + random.normal(size=rows))
    forest = RandomForestRegressor(12, max_features=0.33, random_state=0).fit(samples, target)
    unseen = np.vstack([samples, random.normal(size=(10, columns))])
    assert treeshap.shapley_values(forest, unseen) == pytest.approx(
        shap.TreeExplainer(forest).shap_values(unseen), abs=1e-10
    )


def test_the_published_forest_keeps_the_better_half_and_onnx_agrees():
    subject = watch_wearer(1, 8, "bedtime", days=30)
    sittings, pressure = subject.sittings, subject.sittings.pressures[:, 0]
    table = rfsv.table(
        sittings,
        rfsv.fit_arima(sittings),
        sittings.time,
        sittings.utc_offset,
        0,
        subject.features(features.ALL),
    )
    training, unseen = rfsv.rows_of(table, slice(45)), rfsv.rows_of(table, slice(45, None))
    first = rfsv.forest(training, pressure[:45])
    second, model = rfsv.refit(first, training, pressure[:45]), rfsv.fit(training, pressure[:45])
    assert (len(second.estimator), len(second.medians)) == (500, (len(first.medians) + 1) // 2)
    assert next(iter(second.medians)) == "bedtime_24"
    assert rfsv.predict(model, unseen)[:, 0] == pytest.approx(second.predict(unseen), abs=0.01)


@pytest.mark.parametrize("spread", [0, 10])
def test_an_exported_forest_agrees_also_at_its_thresholds(spread):
    random = np.random.default_rng(0)
    samples = random.normal(size=(80, 3))
    forest = RandomForestRegressor(5, random_state=0).fit(samples, random.normal(130, spread, 80))
    model = export_forest(forest, samples, {})
    onnx.checker.check_model(onnx.load_from_string(model.graph), full_check=True)
    edges = np.concatenate([tree.tree_.threshold for tree in forest.estimators_])[:, None].repeat(3, axis=1)
    assert model.run(samples=edges)["mean"][:, 0] == pytest.approx(forest.predict(edges), abs=1e-3)


def test_years_of_sittings_need_at_most_20_fits(monkeypatch):
    monkeypatch.setattr(rfsv, "fit_arima", lambda _: [arima.Arima.of(arima.ORDERS[0], 130, np.empty(0))] * 2)
    sittings = sittings_of(np.arange(7000) * 20_000, np.full((7000, 2), 130))
    spans = [(learnt, rows) for learnt, rows, *_ in rivals.blocks(sittings, {}, 0, 30)]
    assert len(spans) == 20
    assert [row for _, rows in spans for row in range(rows.start, rows.stop)] == list(range(30, 7000))
    assert all(learnt.stop <= rows.start for learnt, rows in spans)


def test_scores_agree_with_scikit_learn_and_scipy():
    measured, one, other = np.random.default_rng(3).normal([[130], [131], [135]], 6, (3, 50))
    found = scores.scores(one[:, None] + [0, -8, 8], measured)
    expected = {
        "mae": metrics.mean_absolute_error(measured, one),
        "rmse": metrics.root_mean_squared_error(measured, one),
        "mape": 100 * metrics.mean_absolute_percentage_error(measured, one),
        "r2": metrics.r2_score(measured, one),
        "coverage": np.mean(np.abs(one - measured) <= 8),
    }
    assert found == pytest.approx(expected, abs=1e-3)
    p = ttest_rel(np.abs(one - measured), np.abs(other - measured)).pvalue
    assert scores.paired_test(one, other, measured)[1] == pytest.approx(p, rel=0.01)
