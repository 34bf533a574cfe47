"""A trained classifier's steps as ONNX operators. The export checks them against the numpy steps."""

from typing import Any

import numpy as np
import onnx

from models.cpet import network, projections, rocket
from models.cpet.steps import Average, Chain, Linear, Scaling, Step, probabilities
from models.tracing import Tensor, trace

FLOAT, DOUBLE = onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE
SQUARINGS = 24


def graph_of(classifier: Step, channels: int, length: int, metadata: dict[str, str]) -> bytes:
    def formula(series: Tensor) -> dict[str, Tensor]:
        return {"scores": _apply(classifier, series, length)}

    model = onnx.load_from_string(trace(formula, {"series": (channels, length)}))
    onnx.helper.set_model_props(model, metadata)
    return bytes(model.SerializeToString())


def metadata_of(graph: bytes) -> dict[str, str]:
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped,unused-ignore]

    try:
        return {entry.key: entry.value for entry in onnx.load_from_string(graph).metadata_props}
    except DecodeError:
        return {}


def _op(operator: str, first: Any, *others: Any, **attributes: Any) -> Any:
    return first.graph.apply(operator, first, *others, **attributes)


def _apply(step: Step, values: Any, length: int) -> Any:
    match step:
        case Chain(steps):
            for each in steps:
                values = _apply(each, values, length)
            return values
        case Average(steps):
            return sum(_apply(each, values, length) for each in steps) / len(steps)
        case Scaling() | Linear():
            return step(values)
        case rocket.Rocket():
            return _rocket(step, values, length)
        case network.Network():
            return _network(step, values)
        case projections.Autoencoder():
            code = np.maximum(_op("Transpose", values, perm=[0, 2, 1]) @ step.encoder + step.encoder_bias, 0)
            return (code * step.decoder).sum(-1) + step.decoder_bias
    if step is projections.first_component:
        return _first_component(values, length)
    if step is projections.phase_statistics:
        return _phase_statistics(values, length // projections.PARTS)
    if step is probabilities:
        return _op("Softmax", values, axis=-1)
    raise TypeError(f"{step} has no graph")


def _first_component(tests: Any, length: int) -> Any:
    """Squared again and again, a covariance becomes its first axis times that axis transposed."""
    centred = tests - tests.sum(2)[..., None] / length
    power = centred @ _op("Transpose", centred, perm=[0, 2, 1])
    for _ in range(SQUARINGS):
        power = power @ power
        power = power / np.sqrt((power * power).sum(2).sum(1) + 1e-300)[..., None][..., None]
    axis = power[..., 0]
    axis = axis / np.sqrt((axis * axis).sum(1) + 1e-300)[..., None]
    return (axis[..., None] * tests).sum(1)


def _phase_statistics(curves: Any, points: int) -> Any:
    """Of sorted values, quantiles are weighted sums."""
    ordered = _op("TopK", _op("Reshape", curves, [0, projections.PARTS, points]), [points], largest=0)
    ordered.graph.nodes[-1].output.append(f"{ordered.name}_places")
    places = np.array([0.25, 0.5, 0.75])[:, None] * (points - 1)
    lower, median, upper = np.maximum(1 - np.abs(np.arange(points) - places), 0)
    return _op("Flatten", ordered @ np.column_stack([median, upper - lower]))


def _network(trained: network.Network, tests: Any) -> Any:
    values = _op("Cast", tests, to=FLOAT)  # ONNX Runtime has no convolution of doubles
    for (width, stride), weights in zip(network.LAYERS, trained.weights, strict=False):
        kernels = weights[:-1].reshape(width, -1, network.FILTERS).T.astype(np.float32)
        values = _op("Relu", _op("Conv", values, kernels, weights[-1].astype(np.float32), strides=[stride]))
    values = _op("Cast", _op("ReduceMax", values, axes=[2], keepdims=0), to=DOUBLE)
    hidden, last = trained.weights[-2:]
    return _op("Softmax", np.maximum(values @ hidden[:-1] + hidden[-1], 0) @ last[:-1] + last[-1], axis=-1)


def _rocket(fitted: rocket.Rocket, series: Any, length: int) -> Any:
    rounded = _op("Round", (series - fitted.centre) * fitted.scale)
    whole = _op("Cast", np.minimum(np.maximum(rounded, -rocket.LIMIT), rocket.LIMIT), to=FLOAT)
    steps = _op("Sub", _op("Slice", whole, [1], [length], [2]), _op("Slice", whole, [0], [-1], [2]))
    signals = [
        _op("Gather", each, [row], axis=1) for each in (whole, steps) for row in range(len(fitted.scale))
    ]
    features = []
    for part in fitted.parts:
        margin = part.margin if isinstance(part, rocket.Shares) else 0
        pads = [rocket.TAPS // 2 * part.dilation - margin] * 2
        outputs = _op(
            "Conv", signals[part.signal], part.kernels[:, None], dilations=[part.dilation], pads=pads
        )
        if isinstance(part, rocket.Shares):
            above = _op("Greater", _op("Unsqueeze", outputs, [1]), part.biases[..., None])
            found = _op("Cast", _op("Cast", above, to=FLOAT).sum(-1), to=DOUBLE) / (length - 2 * margin)
        else:
            found = _contests(_op("Reshape", outputs, [0, rocket.RIVALS, rocket.GROUPS, -1]), part.unit)
        features.append(_op("Flatten", found))
    return _op("Concat", *features, axis=1)


def _contests(outputs: Any, unit: float) -> Any:
    highest, lowest = (_op(operator, outputs, axes=[1]) for operator in ("ReduceMax", "ReduceMin"))
    prize = _op("Cast", _op("Relu", highest), to=DOUBLE)
    won = _op("Cast", _op("Equal", outputs, highest), to=DOUBLE) * prize
    lost = _op("Cast", _op("Equal", outputs, lowest), to=DOUBLE)
    return np.sqrt(_op("Concat", won.sum(-1) / unit, lost.sum(-1), axis=1))
