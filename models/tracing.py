"""Turns numpy code into an ONNX graph by running it on stand-ins, so that each formula is written once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from numpy.lib.mixins import NDArrayOperatorsMixin
from onnx import helper, numpy_helper

OPSET, IR_VERSION = 17, 8
OPERATORS = {
    "absolute": "Abs",
    "add": "Add",
    "divide": "Div",
    "exp": "Exp",
    "log": "Log",
    "matmul": "MatMul",
    "maximum": "Max",
    "minimum": "Min",
    "multiply": "Mul",
    "negative": "Neg",
    "power": "Pow",
    "sin": "Sin",
    "sqrt": "Sqrt",
    "subtract": "Sub",
    "tanh": "Tanh",
}


@dataclass
class Graph:
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    constants: list[onnx.TensorProto] = field(default_factory=list)

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> "Tensor":
        inputs = [each.name if isinstance(each, Tensor) else self._constant(each) for each in operands]
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return Tensor(self, name)

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self.constants)}"))
        return self.constants[-1].name


class Tensor(NDArrayOperatorsMixin):
    """Stands in for an array of float64, and records what is done with it."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> "Tensor":
        if method != "__call__" or options:
            raise TypeError(f"{ufunc.__name__} cannot be traced in this form")
        values = (each if isinstance(each, Tensor) else np.asarray(each, np.float64) for each in operands)
        return self.graph.apply(OPERATORS[ufunc.__name__], *values)

    def __getitem__(self, index: tuple[Any, ...]) -> "Tensor":
        """`x[..., None]` and `x[..., 2]`."""
        match index:
            case (first, None) if first is Ellipsis:
                return self.graph.apply("Unsqueeze", self, [-1])
            case (first, int(position)) if first is Ellipsis:
                return self.graph.apply("Gather", self, position, axis=-1)
        raise TypeError(f"the index {index} cannot be traced")

    def sum(self, axis: int) -> "Tensor":
        return self.graph.apply("ReduceSum", self, [axis], keepdims=0)


def trace(formula: Callable[..., Mapping[str, Tensor]], shapes: Mapping[str, tuple[int, ...]]) -> bytes:
    graph, double = Graph(), onnx.TensorProto.DOUBLE
    results = formula(**{name: Tensor(graph, name) for name in shapes})
    graph.nodes += [helper.make_node("Identity", [tensor.name], [name]) for name, tensor in results.items()]
    inputs = [helper.make_tensor_value_info(name, double, ["n", *shape]) for name, shape in shapes.items()]
    outputs = [helper.make_tensor_value_info(name, double, None) for name in results]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "cardiod", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="cardiod",
    )
    return bytes(onnx.shape_inference.infer_shapes(model).SerializeToString())
