"""Exports, checks and runs ONNX. Every published prediction passes through `Model.run`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from models.arrays import Floats

Formula = Callable[..., Mapping[str, Any]]  # numpy code from named arrays to named arrays
ELEMENT_TYPES = {"tensor(double)": np.float64, "tensor(float)": np.float32, "tensor(int64)": np.int64}


class FitError(Exception):
    """No usable model came of this data."""


@dataclass(frozen=True)
class Model:
    """`details` is what the fit found beside the graph, as plain JSON values."""

    graph: bytes
    details: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def _session(self) -> Any:
        import onnxruntime  # here, so that the daemon can import results without it

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(self.graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            raise FitError(f"ONNX Runtime cannot load the model: {error}") from error

    @property
    def inputs(self) -> list[str]:
        return [each.name for each in self._session.get_inputs()]

    def run(self, **inputs: Any) -> dict[str, Floats]:
        feed = {
            each.name: np.asarray(inputs[each.name], ELEMENT_TYPES[each.type])
            for each in self._session.get_inputs()
        }
        names = [each.name for each in self._session.get_outputs()]
        return dict(zip(names, self._session.run(names, feed), strict=True))

    def check(self, inputs: Mapping[str, Any], expected: Mapping[str, Any], tolerance: float = 1e-6) -> Model:
        """Itself, if ONNX Runtime gives what the source of the graph gave."""
        found = self.run(**inputs)
        for name, values in expected.items():
            if not (np.isfinite(values).all() and np.allclose(found[name], values, tolerance, tolerance)):
                raise FitError(f"the exported model and its source disagree on {name!r}")
        return self


def export(formula: Formula, examples: Mapping[str, Floats], details: dict[str, Any] | None = None) -> Model:
    """A formula as a graph that agrees with it on `examples`. The inputs' first axis may have any length."""
    from models.tracing import trace  # running a model needs no protobuf

    shapes = {name: values.shape[1:] for name, values in examples.items()}
    expected = formula(**examples)
    graph = trace(formula, shapes, {name: np.ndim(values) for name, values in expected.items()})
    return Model(graph, details or {}).check(examples, expected)
