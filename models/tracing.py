"""Turns numpy code into an ONNX graph by running it on stand-ins, so that each formula is written once."""

import importlib.util
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.machinery import PathFinder
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

OPSETS, IR_VERSION = {"": 17, "ai.onnx.ml": 3}, 8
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


def _messages() -> Any:
    """ONNX's protobuf messages alone. The rest of its package takes as long to import as a whole forecast.

    A later `import onnx` finds the module in `sys.modules`, so both use the same classes.
    """
    name = "onnx.onnx_ml_pb2"
    if name not in sys.modules:
        package: Any = importlib.util.find_spec("onnx")
        spec: Any = PathFinder.find_spec(name, package.submodule_search_locations)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


proto = _messages()
ELEMENT_TYPES = {
    "float32": proto.TensorProto.FLOAT,
    "float64": proto.TensorProto.DOUBLE,
    "int64": proto.TensorProto.INT64,
}


@dataclass
class Graph:
    nodes: list[Any] = field(default_factory=list)
    constants: list[Any] = field(default_factory=list)

    def apply(self, operator: str, *operands: Any, domain: str = "", **attributes: Any) -> Tensor:
        inputs = [each.name if isinstance(each, Tensor) else self._constant(each) for each in operands]
        name = f"{operator}_{len(self.nodes)}"
        given = [_attribute(*each) for each in attributes.items()]
        self.nodes.append(
            proto.NodeProto(op_type=operator, domain=domain, input=inputs, output=[name], attribute=given)
        )
        return Tensor(self, name)

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant_{len(self.constants)}"
        kind = ELEMENT_TYPES[array.dtype.name]
        self.constants.append(
            proto.TensorProto(name=name, dims=array.shape, data_type=kind, raw_data=array.tobytes())
        )
        return name


class Tensor(NDArrayOperatorsMixin):
    """Stands in for an array of float64, and records what is done with it."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Tensor:
        if method != "__call__" or options:
            raise TypeError(f"{ufunc.__name__} cannot be traced in this form")
        values = (each if isinstance(each, Tensor) else np.asarray(each, np.float64) for each in operands)
        return self.graph.apply(OPERATORS[ufunc.__name__], *values)

    def __getitem__(self, index: tuple[Any, ...]) -> Tensor:
        """`x[..., None]` and `x[..., 2]`."""
        match index:
            case (first, None) if first is Ellipsis:
                return self.graph.apply("Unsqueeze", self, [-1])
            case (first, int(position)) if first is Ellipsis:
                return self.graph.apply("Gather", self, position, axis=-1)
        raise TypeError(f"the index {index} cannot be traced")

    def astype(self, dtype: str) -> Tensor:
        return self.graph.apply("Cast", self, to=ELEMENT_TYPES[dtype])

    def sum(self, axis: int) -> Tensor:
        return self.graph.apply("ReduceSum", self, [axis], keepdims=0)


def trace(
    formula: Callable[..., Mapping[str, Tensor]],
    shapes: Mapping[str, tuple[int, ...]],
    ranks: Mapping[str, int] | None = None,
) -> bytes:
    """Without the outputs' `ranks`, onnx is imported to infer their shapes."""
    graph = Graph()
    results = formula(**{name: Tensor(graph, name) for name in shapes})
    graph.nodes += [
        proto.NodeProto(op_type="Identity", input=[tensor.name], output=[name])
        for name, tensor in results.items()
    ]
    whole = proto.GraphProto(
        name="cardiod",
        node=graph.nodes,
        initializer=graph.constants,
        input=[
            _doubles(name, [{"dim_param": "n"}, *({"dim_value": n} for n in shape)])
            for name, shape in shapes.items()
        ],
        output=[_doubles(name, [{}] * ranks[name] if ranks else None) for name in results],
    )
    opsets = [{"domain": name, "version": OPSETS[name]} for name in sorted({n.domain for n in graph.nodes})]
    model = proto.ModelProto(ir_version=IR_VERSION, opset_import=opsets, producer_name="cardiod", graph=whole)
    if not ranks:
        import onnx

        model = onnx.shape_inference.infer_shapes(model)
    return bytes(model.SerializeToString())


def _doubles(name: str, dimensions: list[Any] | None) -> Any:
    shape = None if dimensions is None else {"dim": dimensions}
    return proto.ValueInfoProto(
        name=name, type={"tensor_type": {"elem_type": ELEMENT_TYPES["float64"], "shape": shape}}
    )


def _attribute(name: str, value: int | list[int] | list[float] | list[bytes]) -> Any:
    if isinstance(value, list):
        kind = {int: "ints", float: "floats", bytes: "strings"}[type(value[0])]
        return proto.AttributeProto(name=name, type=kind.upper(), **{kind: value})
    return proto.AttributeProto(name=name, type="INT", i=value)
