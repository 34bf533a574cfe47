"""A stored model is damaged, or a fit fails."""

import time

import numpy as np
import pytest

from models.onnx_model import FitError
from models.pressure.forecaster import Forecaster
from simulators.person import VirtualPerson
from simulators.watch import pressure_log


@pytest.fixture
def fitted(cli, store, tmp_path):
    """The stored graph of the forecast."""
    (tmp_path / "log.csv").write_bytes(pressure_log(VirtualPerson(1, 20, time.time())))
    cli("import", tmp_path / "log.csv")
    assert cli.json("forecast")["status"] == "ok"
    return store.value("SELECT onnx FROM models")


def test_a_model_with_any_byte_changed_is_fitted_again(cli, store, fitted):
    for place in range(0, len(fitted), len(fitted) // 12):
        store.change(
            "UPDATE models SET onnx = ?", fitted[:place] + bytes([fitted[place] ^ 64]) + fitted[place + 1 :]
        )
        assert cli.json("forecast")["status"] == "ok"
        assert store.value("SELECT onnx FROM models") == fitted


def test_a_model_with_damaged_details_is_fitted_again(cli, store, fitted):
    store.execute("PRAGMA ignore_check_constraints = ON")
    store.change("UPDATE models SET details = CAST(x'7bff' AS TEXT)")
    assert cli.json("forecast")["status"] == "ok"
    assert store.value("SELECT json_valid(details) FROM models")


@pytest.mark.parametrize("error", [np.linalg.LinAlgError, FitError, FloatingPointError])
def test_after_a_failed_fit_the_last_good_model_stays(cli, store, fitted, monkeypatch, error):
    def fail(_):
        raise error("singular")

    before = cli.json("forecast")["forecasts"][0]["systolic"]["value"]
    monkeypatch.setattr(Forecaster, "fit", fail)
    cli("bp", "add", round(before), 80)
    assert cli.json("forecast")["forecasts"][0]["systolic"]["value"] == pytest.approx(before, abs=5)
    assert store.value("SELECT onnx FROM models") == fitted

    store.change("DELETE FROM models")
    assert "could not be fitted: singular" in cli("forecast", status=1).stderr
