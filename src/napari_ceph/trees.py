"""scikit-learn's fitted trees as plain arrays, which are stored without pickle."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Tree:
    """One row for each node. A leaf's two children are -1."""

    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]
    children: NDArray[np.int32]
    value: NDArray[np.float32]

    @classmethod
    def of(cls, estimator: Any) -> "Tree":
        tree = estimator.tree_
        return cls(
            tree.feature.astype(np.int32),
            tree.threshold,
            np.column_stack([tree.children_left, tree.children_right]).astype(np.int32),
            tree.value.reshape(tree.node_count, -1).astype(np.float32),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray], prefix: str) -> "Tree":
        return cls(*(arrays[f"{prefix}.{field.name}"] for field in fields(cls)))

    def arrays(self, prefix: str) -> dict[str, NDArray]:
        return {f"{prefix}.{f.name}": getattr(self, f.name) for f in fields(self)}

    def predict(self, features: NDArray) -> NDArray[np.float32]:
        """The leaf value of each row of `features`."""
        nodes = np.zeros(len(features), np.int32)
        while len(rows := np.flatnonzero(self.children[nodes, 0] >= 0)):
            at = nodes[rows]
            right = features[rows, self.feature[at]] > self.threshold[at]
            nodes[rows] = self.children[at, right.astype(int)]
        return self.value[nodes]
