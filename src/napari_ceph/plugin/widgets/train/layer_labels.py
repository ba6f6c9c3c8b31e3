"""Open Points layers as training examples. No layer or file is changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from napari.layers import Image, Points
from numpy.typing import NDArray

from napari_ceph.cephalogram import Cephalogram, mismatch
from napari_ceph.errors import FileError
from napari_ceph.io.labels import Example
from napari_ceph.io.tracing_file import read_stored, tracing_path
from napari_ceph.landmark_sets import standard_names
from napari_ceph.landmarks.border import Box
from napari_ceph.landmarks.label_checks.entries import Finding
from napari_ceph.landmarks.label_checks.order import names_in_order
from napari_ceph.landmarks.sources import Source
from napari_ceph.plugin import layers
from napari_ceph.tracing import XY, Scale
from napari_ceph.wording import counted, listed

_READER = "the open layers"
_NAME_FEATURES = ("name", "names", "landmark", "landmarks", "symbol", "label", "labels")
_NAMES_SHOWN = 30


@dataclass(frozen=True)
class LayerLabels:
    """A copy of what a layer holds. `names` is None for points that have only an order.

    A place is None where a person called the landmark not visible.
    """

    layer: str
    image: Cephalogram
    image_name: str
    names: list[str] | None
    places: list[XY | None]
    detected: list[bool]
    scale: Scale | None
    file: Path | None

    @classmethod
    def of(cls, points: Points, image_layer: Image | None) -> "LayerLabels":
        """`image_layer` is needed only by a layer that was not made for an image."""
        if points.ndim != 2 or not np.isfinite(points.data).all():
            raise FileError(points.name, "its points need two finite coordinates each")
        image = layers.owner(points)
        if image is None and image_layer is None:
            raise FileError(
                points.name, "choose the image that it labels, or untick it"
            )
        image = image or layers.cephalogram_of(image_layer)
        name = image.info.name or (points if image_layer is None else image_layer).name
        scale = None if image_layer is None else _scale_of(image_layer)
        if record := points.metadata.get(layers.RECORD):
            if cause := mismatch(record.tracing.image, image.info):
                raise FileError(points.name, cause)
            tracing = layers.edited(record.tracing, points.data, points.features)
            marks = [e for e in tracing.landmarks.values() if e.xy or e.checked]
            names, places = [e.name for e in marks], [e.xy for e in marks]
            detected = [not each.checked for each in marks]
            scale, file = tracing.scale or scale, record.file
            return cls(points.name, image, name, names, places, detected, scale, file)
        places = [(x, y) for x, y in _on_image(points, image_layer, image).tolist()]
        sources = points.features.get("source", [""] * len(places))
        detected = [str(source) == "detected" for source in sources]
        path = Path(points.source.path) if points.source.path else None
        return cls(
            points.name, image, name, _names(points), places, detected, scale, path
        )

    def example(self, order: Sequence[str], mm_per_pixel: float | None) -> Example:
        names = order if self.names is None else self.names
        if len(names) != len(self.places):
            raise FileError(
                self.layer,
                f"it has {counted(len(self.places), 'unnamed point')} for "
                f"{counted(len(names), 'name')}, so it is unclear which is which",
            )
        marks = list(zip(names, self.places, self.detected, strict=True))
        reading = {name: xy for name, xy, detected in marks if xy and not detected}
        return Example(
            replace(self.image, path=self.image.path or Path(self.image_name)),
            [reading] if reading else [],
            self._scale(mm_per_pixel),
            frozenset(name for name, xy, _ in marks if xy is None),
            readers=[_READER] if reading else [],
            only_detected=frozenset(name for name, _, detected in marks if detected),
        )

    def _scale(self, mm_per_pixel: float | None) -> Scale | None:
        if mm_per_pixel is not None:
            return Scale(mm_per_pixel=mm_per_pixel, source="manual")
        if self.scale or not self.image.path:
            return self.scale or self.image.scale
        beside = read_stored(tracing_path(self.image.path), self.image.info)
        return (beside.scale if beside else None) or self.image.scale


def layer_sources(
    shown: Sequence[LayerLabels], order: Sequence[str], mm_per_pixel: float | None
) -> tuple[list[Source], list[Finding]]:
    """The layers as sources, and a note on the names that unnamed points get."""
    notes = []
    if unnamed := [each for each in shown if each.names is None]:
        order = order or _usual_order(unnamed)
        text = (
            f"Unnamed points are taken in order as {listed(order, _NAMES_SHOWN)} "
            f"(layers: {listed([each.layer for each in unnamed])})."
        )
        notes.append(Finding("note", text))
    sources = [
        Source(
            each.image.path.resolve() if each.image.path else each.image,
            each.image.path or Path(each.image_name),
            partial(each.example, order, mm_per_pixel),
            edited_file=each.file,
        )
        for each in shown
    ]
    return sources, notes


def _usual_order(unnamed: list[LayerLabels]) -> list[str]:
    lists = [list(filter(None, each.places)) for each in unnamed]
    counts = Counter(map(len, lists))
    usual = max(counts, key=lambda length: (counts[length], length))
    return names_in_order([each for each in lists if len(each) == usual])


def _scale_of(image_layer: Image) -> Scale | None:
    if record := image_layer.metadata.get(layers.RECORD):
        return record.tracing.scale
    if str(image_layer.units[-1]) == "millimeter":
        return Scale(mm_per_pixel=abs(image_layer.scale[-1]), source="manual")
    return None


def _on_image(points: Points, image_layer: Image | None, image: Cephalogram) -> NDArray:
    """Where the points lie on screen, as the image's (x, y).

    A script's layer lacks its image's scale, and holds pixels that fall far off it.
    """
    if image_layer is None:  # The layer stayed behind when its image was closed.
        return layers.to_layer(np.array(points.data, float))
    world = [points.data_to_world(each) for each in points.data]
    seen = layers.to_layer(np.array(list(map(image_layer.world_to_data, world))))
    inside = Box.of(image.pixels).holds(seen @ np.array([1, 1j]), margin=1)
    if inside.mean() < 0.5 and np.allclose(world, points.data):
        return layers.to_layer(np.array(points.data, float))
    return seen


def _names(points: Points) -> list[str] | None:
    """From a feature headed as names, or else the only one of distinct text."""
    columns = {
        str(heading).casefold(): ["" if pd.isna(v) else str(v).strip() for v in column]
        for heading, column in points.features.items()
        if column.dtype.kind not in "fb"
    }
    headed = [columns[heading] for heading in _NAME_FEATURES if heading in columns]
    texts = [
        values
        for heading, values in columns.items()
        if heading != "source"
        and len(set(values)) == len(values)
        and not all(map(str.isdigit, values))
    ]
    # New points copy the last one's features, so one value throughout names nothing.
    candidates = headed or (texts if len(texts) == 1 else [])
    given = next(
        (v for v in candidates if any(v) and (len(set(v)) > 1 or not v[1:])), None
    )
    if given is None:
        return None
    names = standard_names(given)
    if not all(names):
        raise FileError(points.name, "some of its points have no name")
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise FileError(points.name, f"several of its points are named {twice[0]}")
    return names
