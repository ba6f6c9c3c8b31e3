"""Two visits laid over each other at life size."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from napari_ceph.analysis.changes import change_table, scale_warning
from napari_ceph.analysis.definitions import Choice, load_analyses
from napari_ceph.analysis.findings import Results
from napari_ceph.analysis.heads import Heads, anatomy
from napari_ceph.analysis.operations import direction
from napari_ceph.analysis.tables import Columns, data_frame, texts
from napari_ceph.errors import CephError
from napari_ceph.io.study import Visit
from napari_ceph.landmark_sets import standard_name
from napari_ceph.tracing import Tracing

if TYPE_CHECKING:
    import pandas as pd

_WHICH = ("earlier", "later")


@dataclass(frozen=True)
class Superimposition:
    """Both visits' landmarks in millimetres from the first of the points they are `on`.

    They are complex: forward along the `horizontal`, plus i times down.
    """

    tracings: tuple[Tracing, Tracing]
    on: tuple[str, str]
    before: dict[str, complex]
    after: dict[str, complex]
    horizontal: str
    results: Results
    _heads: Heads
    _turn_of_later: complex

    @property
    def title(self) -> str:
        return f"Superimposed on {'-'.join(self.on)} at {self.on[0]}"

    @property
    def warning(self) -> str:
        """A sentence if the two scales have different sources, else nothing."""
        return scale_warning(*self._heads.scale_source)

    @property
    def landmarks(self) -> "pd.DataFrame":
        """How far each landmark moved."""
        return data_frame([self.landmark_table()])

    @property
    def measurements(self) -> "pd.DataFrame":
        """How much each measurement changed."""
        return data_frame([self.measurement_table()])

    def landmark_table(self) -> Columns:
        names = [name for name in self.before if name in self.after]
        moves = np.array([self.after[name] - self.before[name] for name in names])
        return {
            "landmark": texts(names),
            "forward_mm": moves.real,
            "down_mm": moves.imag,
            "distance_mm": np.abs(moves),
            "reviewed": np.array([self._reviewed(name) for name in names]),
        }

    def measurement_table(self) -> Columns:
        return change_table(self.results, [(0, 1)])

    def on_later_image(self, places: NDArray) -> NDArray:
        """Places in the common frame, as (x, y) in the later image's pixels."""
        origin = self._heads.points[self.on[0]][1]
        return self._heads.pixels(places / self._turn_of_later + origin, 1)

    def _reviewed(self, name: str) -> bool:
        return all(self._heads.checked[each].all() for each in (name, *self.on))


def superimpose(
    before: Tracing,
    after: Tracing,
    on: Sequence[str] = ("S", "N"),
    analysis: Choice | Iterable[Choice] | None = None,
    *,
    names: Sequence[str] = (),
) -> Superimposition:
    """Bring the visits together at the first landmark `on`, in line with the second.

    Nothing is scaled to fit, since that would hide growth. The tables call the
    visits by `names`, or else by their images' names.
    """
    tracings = (before, after)
    names = names or [tracing.image.name for tracing in tracings]
    origin, towards = _checked_references(tracings, names, on)
    heads = Heads.of(tracings, [*before.landmarks, *after.landmarks])
    if not heads.facing.all():
        raise CephError("S, N and Me are needed to tell which way each face looks.")
    points = heads.points
    with np.errstate(invalid="ignore"):
        headings = direction((points[origin], points[towards]))
        frankfort = direction((points["Po"], points["Or"]))[0]
    if np.isnan(headings).any():
        raise CephError(f"{origin} and {towards} are at the same place.")
    level, horizontal = frankfort, "the earlier visit's Frankfort horizontal"
    if np.isnan(frankfort):
        level, horizontal = 1, "the earlier image's rows"
    turns = headings[0] / headings / level
    moved = {name: (at - points[origin]) * turns for name, at in points.items()}
    earlier, later = (
        {name: complex(moved[name][i]) for name, e in t.landmarks.items() if e.xy}
        for i, t in enumerate(tracings)
    )
    traced = zip(map(Visit, names), tracings, strict=True)
    results = Results.of(traced, load_analyses(analysis))
    return Superimposition(
        tracings,
        (origin, towards),
        earlier,
        later,
        horizontal,
        results,
        heads,
        turns[1],
    )


def outlines(places: dict[str, complex]) -> list[NDArray]:
    """A schematic face: runs of straight lines through the landmarks that there are."""
    runs = (
        [places[n] for n in names if n in places] for names in anatomy()["outlines"]
    )
    return [np.array(run) for run in runs if len(set(run)) > 1]


def _checked_references(
    tracings: Sequence[Tracing], images: Sequence[str], on: Sequence[str]
) -> list[str]:
    names = [n if n in tracings[0].landmarks else standard_name(n) for n in on]
    if len(names) != 2 or names[0] == names[1]:
        raise CephError("A superimposition needs two different landmarks.")
    for which, image, tracing in zip(_WHICH, images, tracings, strict=True):
        visit = f"The {which} visit" + (image and f", {image},")
        if tracing.scale is None:
            raise CephError(f"{visit} has no scale: calibrate it first.")
        for name in names:
            if name not in tracing.landmarks or not tracing.landmarks[name].xy:
                raise CephError(f"{visit} has no landmark {name} to superimpose on.")
    return names
