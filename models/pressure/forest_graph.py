"""A scikit-learn forest as one ONNX operator.

skl2onnx would do this, but it takes longer than growing the forest and fails with newer scikit-learns.
"""

from typing import Any

import numpy as np

from models.arrays import Floats
from models.onnx_model import Model


def export_forest(forest: Any, examples: Floats, details: dict[str, Any]) -> Model:
    """From `samples` to the `mean` of the trees, checked on the examples."""
    from models.tracing import Tensor, trace  # running a model needs no protobuf

    def formula(samples: Tensor) -> dict[str, Tensor]:
        nodes = _nodes([each.tree_ for each in forest.estimators_])
        mean = samples.graph.apply(
            "TreeEnsembleRegressor", samples.astype("float32"), domain="ai.onnx.ml", n_targets=1, **nodes
        )
        return {"mean": mean.astype("float64")}

    model = Model(trace(formula, {"samples": examples.shape[1:]}, {"mean": 2}), details)
    return model.check({"samples": examples}, {"mean": forest.predict(examples)[:, None]}, tolerance=1e-4)


def _nodes(trees: list[Any]) -> dict[str, Any]:
    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees], axis=None)

    counts = [tree.node_count for tree in trees]
    tree, node = np.arange(len(trees)).repeat(counts), np.concatenate([np.arange(count) for count in counts])
    leaf, exact = joined("children_left") < 0, joined("threshold")
    # Samples are float32, so the greatest float32 that is not above a threshold splits them as it does.
    nearest = exact.astype(np.float32)
    columns = {
        "nodes_treeids": tree,
        "nodes_nodeids": node,
        "nodes_modes": np.where(leaf, b"LEAF", b"BRANCH_LEQ"),
        "nodes_featureids": joined("feature").clip(0),
        "nodes_values": np.where(nearest > exact, np.nextafter(nearest, -np.inf), nearest),
        "nodes_truenodeids": joined("children_left").clip(0),
        "nodes_falsenodeids": joined("children_right").clip(0),
        "target_treeids": tree[leaf],
        "target_nodeids": node[leaf],
        "target_ids": np.zeros_like(node[leaf]),
        "target_weights": joined("value")[leaf] / len(trees),
    }
    return {name: values.tolist() for name, values in columns.items()}
