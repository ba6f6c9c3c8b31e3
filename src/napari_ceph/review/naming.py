"""Which landmark each point of an edited layer is."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_ceph.tracing import Landmark, Tracing

_SAME_PLACE = 1e-3


def with_points(
    tracing: Tracing, xy: NDArray, labels: Iterable[Any], new_names: Sequence[str] = ()
) -> Tracing:
    """`tracing` with exactly these points visible. Added ones take `new_names`."""
    shown = {name: each.xy for name, each in tracing.landmarks.items() if each.xy}
    given = [label.strip() if isinstance(label, str) else "" for label in labels]
    places = np.array(list(shown.values())).reshape(-1, 2)
    same = np.abs(xy[:, None] - places).max(axis=2) <= _SAME_PLACE
    lying_on = [[n for n, on in zip(shown, row, strict=True) if on] for row in same]
    # Labels that nobody touched say nothing: the points may have slid under them.
    if all(label == name for label, name in zip(given, shown, strict=False)):
        given = _by_place(given, lying_on)

    landmarks = tracing.landmarks | {
        name: Landmark.placed(name, None) for name in shown
    }
    numbered = (f"P{number}" for number in count(1))
    free = (n for n in numbered if n not in given and n not in tracing.landmarks)
    fresh, seen = chain(new_names, free), set()
    for label, at, under in zip(given, xy, lying_on, strict=True):
        name = label if label and label not in seen else next(fresh)
        seen.add(name)
        unmoved = name in under
        landmarks[name] = (
            tracing.landmarks[name] if unmoved else Landmark.placed(name, at)
        )
    return tracing.replace(landmarks=landmarks)


def _by_place(given: list[str], lying_on: list[list[str]]) -> list[str]:
    """A point that is exactly where a landmark was is that landmark."""
    rows = list(zip(given, lying_on, strict=True))
    names = [label if label in under else "" for label, under in rows]
    for row, (_, under) in enumerate(rows):
        names[row] = names[row] or next((n for n in under if n not in names), "")
    return [
        name or ("" if label in names else label)
        for name, label in zip(names, given, strict=True)
    ]
