import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifierCV, orthogonal_mp

from models.cpet import comparisons, network, rocket, sparse
from models.cpet.evaluation import Plan, evaluate
from models.cpet.folds import leave_one_out, stratified
from models.cpet.graphs import graph_of
from models.cpet.methods import METHODS, Method
from models.cpet.scores import score
from models.cpet.steps import PENALTIES, fit_ridge, one_hot
from models.onnx_model import Model


@pytest.fixture
def random():
    return np.random.default_rng(0)


def bumps(random, count, classes=3, channels=2, length=72):
    """Each class has a bump in its own part of the series."""
    labels = np.arange(count) % classes
    shapes = np.exp(
        -(((np.linspace(0, classes, length) - labels[:, None] - 0.5) * (2 + 2 * labels[:, None])) ** 2)
    )
    return 3 * shapes[:, None] + random.normal(0, 0.2, (count, channels, length)), labels


@pytest.mark.parametrize("name", METHODS)
def test_every_method_learns_and_predicts_each_series_by_itself(name, random):
    (train, labels), (test, truth) = bumps(random, 15), bumps(random, 12)
    classifier = METHODS[name].train(train, labels, random)
    scores = classifier(test)
    assert (scores.argmax(1) == truth).mean() >= 0.9
    assert classifier(test[3:4]) == pytest.approx(scores[3:4], abs=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method.exportable])
def test_onnx_agrees_on_unseen_series(name, classes, random):
    (train, labels), (test, _) = bumps(random, 9, classes), bumps(random, 12, classes)
    # Whole numbers, as heart rates are, make many ties; the last two lie far outside the training data.
    train, test = (5 * train).round(), (5 * test).round() * np.array([1] * 10 + [-30, 0.01])[:, None, None]
    classifier = METHODS[name].train(train, labels, random)
    found = Model(graph_of(classifier, 2, 72, {})).run(series=test)["scores"]
    assert np.abs(found - classifier(test)).max() < 1e-4


def test_the_networks_gradients_match_finite_differences(random):
    tests, targets = random.normal(size=(3, 4, 80)), one_hot(np.array([0, 1, 2]))
    model = network.untrained(4, 3, random)

    def loss():
        return -(targets * np.log(model(tests))).sum() / len(tests)

    for weights in model.weights:
        weights[-1] = random.normal(0, 0.1, weights.shape[1])  # off the kinks
    for weights, gradient in zip(model.weights, model.gradients(tests, targets), strict=True):
        direction = random.normal(0, 1e-7, weights.shape)
        weights += direction
        above = loss()
        weights -= 2 * direction
        below = loss()
        weights += direction
        assert (gradient * direction).sum() == pytest.approx((above - below) / 2, rel=1e-4, abs=0)


def test_ridge_is_scikit_learns(random):
    features, labels = random.normal(size=(20, 200)), np.arange(20) % 3
    features[:, :40] += labels[:, None]
    features -= features.mean(0)
    unseen, oracle = random.normal(size=(5, 200)), RidgeClassifierCV(PENALTIES).fit(features, labels)
    assert fit_ridge(features, labels, random)(unseen) == pytest.approx(
        oracle.decision_function(unseen), abs=1e-4
    )


def test_pursuit_is_scikit_learns(random):
    atoms, signals = sparse.unit_length(random.normal(size=(40, 20))), random.normal(size=(6, 20))
    for sparsity, codes in zip([1, 5], sparse.pursuit(atoms, signals, [1, 5]), strict=True):
        assert codes == pytest.approx(orthogonal_mp(atoms.T, signals.T, n_nonzero_coefs=sparsity).T, abs=1e-6)


def test_k_svd_fits_better_than_the_cosines_that_it_starts_from(random):
    signals, cosines = random.normal(size=(60, 12)), sparse.cosine_dictionary(12)
    atoms, codes = sparse.k_svd(signals, 2)
    before = signals - next(sparse.pursuit(cosines, signals, [2])) @ cosines
    assert np.linalg.norm(signals - codes @ atoms) < 0.8 * np.linalg.norm(before)


def test_warping_is_the_textbook_recursion(random):
    known, series = random.normal(size=(3, 2, 11)), random.normal(size=(2, 2, 11))
    for (row, column), found in np.ndenumerate(comparisons.warped_distances(known, series)):
        cost = np.full((12, 12), np.inf)
        cost[0, 0] = 0
        for i, j in np.ndindex(11, 11):
            gap = ((series[row, :, i] - known[column, :, j]) ** 2).sum()
            cost[i + 1, j + 1] = gap + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
        assert found == pytest.approx(cost[-1, -1], rel=1e-5)


def test_minirocket_has_its_published_size(random):
    assert rocket.fit_rocket(random.normal(size=(4, 1, 100)), random, hydra=False)[1].shape == (4, 9996)


def test_folds_never_train_on_what_they_test_or_give_its_label_away(random):
    labels = np.array([0] * 14 + [1] * 10)
    for folds in (stratified(labels, 5, random), leave_one_out(labels, random)):
        assert sorted(np.concatenate([test for _, test in folds])) == list(range(24))
        assert not any(set(train) & set(test) for train, test in folds)
    assert {tuple(np.bincount(labels[train])) for train, _ in leave_one_out(labels, random)} == {(13, 9)}


def test_neither_stage_of_a_method_sees_the_series_that_it_is_tested_on():
    def encode(seen, _):
        return (lambda unseen: np.isin(unseen, seen) * 1.0), seen

    def fit(seen, labels, _):
        assert (labels == seen[:, 0] % 2).all()
        return lambda met: one_hot(met[:, 0].astype(int), 2)

    series = np.arange(20.0)[:, None]
    scores = evaluate(Method(fit, encode), series, np.arange(20) % 2, ["new", "met"], Plan(permutations=0))
    assert scores.classes["met"].precision is None


@pytest.mark.parametrize("folds", [5, None])
def test_the_permutation_test_tells_signal_from_noise(folds, random):
    series, labels = bumps(random, 16, classes=2, channels=1, length=24)
    plan = Plan(folds, repeats=2, permutations=39)
    assert evaluate(METHODS["dtw"], series, labels, ["a", "b"], plan).p_value == 0.025
    shuffled = [
        evaluate(METHODS["dtw"], series, random.permutation(labels), ["a", "b"], plan) for _ in range(20)
    ]
    assert sum(each.p_value <= 0.05 for each in shuffled) <= 3
    assert np.mean([each.accuracy.value for each in shuffled]) <= 0.6


def test_repeats_do_not_narrow_an_interval():
    labels = np.arange(30) % 2
    predictions = np.where(np.arange(30) < 3, 1 - labels, labels)[None]
    once, often = (score(labels, predictions.repeat(count, 0), ["a", "b"]) for count in (1, 10))
    assert once == often
    assert (once.accuracy.value, once.accuracy.low, once.accuracy.high) == (0.9, 0.744, 0.965)
    assert (once.classes["a"].precision.value, once.classes["a"].recall.value) == (0.929, 0.867)
    assert once.classes["a"].f1.value == 0.897
