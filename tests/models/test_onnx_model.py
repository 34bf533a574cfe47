import subprocess
import sys

import numpy as np
import pytest

from models.onnx_model import FitError, Model, export


def formula(x):
    return {"y": np.sqrt(np.exp(x[..., None] * [1.0, 2.0])).sum(axis=-1)}


def test_a_traced_formula_runs_on_other_inputs():
    model, unseen = export(formula, {"x": np.arange(3.0)}), np.linspace(-2, 2, 7)
    assert model.run(x=unseen)["y"] == pytest.approx(formula(unseen)["y"])


def test_an_export_needs_no_import_of_onnx_and_passes_its_checker():
    code = """import sys, numpy
from models.onnx_model import export
model = export(lambda x: {"y": (x[..., None] * [1.0, 2.0]).sum(axis=-1)}, {"x": numpy.arange(3.0)})
assert "onnx" not in sys.modules
import onnx
onnx.checker.check_model(onnx.load_from_string(model.graph), full_check=True)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_graph_that_disagrees_or_is_damaged_is_refused():
    model = export(formula, {"x": np.arange(3.0)})
    with pytest.raises(FitError, match="disagree"):
        model.check({"x": [0.0]}, {"y": [2.1]})
    with pytest.raises(FitError, match="cannot load"):
        Model(model.graph[:40]).run(x=[0.0])
