"""Names for points that have only an order."""

from collections.abc import Sequence

import numpy as np

from napari_ceph.landmark_sets import aariz_names, isbi_names
from napari_ceph.landmarks.label_checks.alignment import usual_shape
from napari_ceph.landmarks.label_checks.swaps import Norm
from napari_ceph.landmarks.model_file import load_model
from napari_ceph.tracing import XY


def names_in_order(lists: Sequence[Sequence[XY]]) -> list[str]:
    """For lists of one length: a standard set whose shape they have, or P1, P2..."""
    shapes = np.array([[complex(*xy) for xy in points] for points in lists])
    for names in (isbi_names(), aariz_names()):
        if len(names) == shapes.shape[1]:
            model = load_model()
            head = model.shape.mean[[model.players.index(name) for name in names]]
            usual = usual_shape(shapes)
            verdict = Norm.assumed(head).judge(usual)
            if np.isfinite(usual).all() and not (verdict.swaps or verdict.strays):
                return names
    return [f"P{number + 1}" for number in range(shapes.shape[1])]
