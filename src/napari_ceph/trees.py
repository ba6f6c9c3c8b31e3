"""scikit-learn's fitted trees as plain arrays, which are stored without pickle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DEEPEST = 200


@dataclass(frozen=True)
class Forest:
    """One row for each node of all its trees.

    A node's children are `left` and the row after it. A leaf is its own `left`,
    under a threshold that nothing exceeds, so every walk can take the same steps.
    """

    roots: NDArray[np.int32]
    feature: NDArray[np.integer]
    threshold: NDArray
    left: NDArray[np.int32]
    value: NDArray[np.floating]

    @classmethod
    def of(
        cls,
        estimators: Sequence[Any],
        kind: type = np.float64,
        *,
        impurity: bool = False,
    ) -> "Forest":
        """The fitted trees, for features of that `kind`.

        With `impurity`, that of each node follows its value as one more column.
        """
        whole = np.issubdtype(kind, np.integer)
        parts: list[tuple[NDArray, ...]] = []
        first = 0
        for tree in (estimator.tree_ for estimator in estimators):
            splits = np.flatnonzero(tree.children_left >= 0)
            children = [tree.children_left[splits], tree.children_right[splits]]
            order = np.append(0, np.column_stack(children))
            rows = np.argsort(order) + first
            is_split = tree.children_left[order] >= 0
            threshold = np.floor(tree.threshold) if whole else tree.threshold
            never = np.iinfo(kind).max if whole else np.inf
            value = tree.value.reshape(len(rows), -1)
            if impurity:
                value = np.column_stack([value, tree.impurity])
            parts.append(
                (
                    np.array([first], np.int32),
                    np.maximum(tree.feature[order], 0).astype(np.int16),
                    np.where(is_split, threshold[order], never).astype(kind),
                    rows[np.where(is_split, tree.children_left[order], order)],
                    value[order].astype(np.float32),
                )
            )
            first += len(rows)
        roots, feature, threshold, left, value = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return cls(roots, feature, threshold, left.astype(np.int32), value)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray], prefix: str) -> "Forest":
        forest = cls(*(arrays[f"{prefix}.{field.name}"] for field in fields(cls)))
        rows = np.arange(len(forest.value))
        if not ((rows <= forest.left) & (forest.left < len(rows))).all():
            raise ValueError("a tree's branches do not lead to its leaves")
        return forest

    def arrays(self, prefix: str) -> dict[str, NDArray]:
        return {f"{prefix}.{f.name}": getattr(self, f.name) for f in fields(self)}

    def reading(self, offsets: NDArray[np.intp]) -> "Forest":
        """The same trees, for values in which feature f lies at `offsets[f]`."""
        return replace(self, feature=offsets[self.feature])

    def leaves(self, values: NDArray, starts: NDArray[np.intp]) -> NDArray[np.intp]:
        """The leaf for each (tree, sample), whose features follow its start.

        Only the features that a tree asks for are ever read.
        """
        nodes = np.repeat(self.roots.astype(np.intp)[:, None], len(starts), axis=1)
        for _ in range(self._depth):
            read = values.take(self.feature.take(nodes) + starts)
            nodes = np.add(
                self.left.take(nodes), read > self.threshold.take(nodes), dtype=np.intp
            )
        return nodes

    def predict(self, features: NDArray) -> NDArray[np.floating]:
        """The trees' mean value for each row of `features`."""
        starts = np.arange(len(features)) * features.shape[1]
        return self.value[self.leaves(features.ravel(), starts)].mean(axis=0)

    @cached_property
    def _depth(self) -> int:
        nodes = self.roots
        for depth in range(_DEEPEST):
            children = self.left[nodes]
            children = children[children != nodes]
            if not len(children):
                return depth
            nodes = np.append(children, children + 1)[: len(self.left)]
        return _DEEPEST
