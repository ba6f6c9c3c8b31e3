"""CL-Detection 2023: one list, whose third coordinate counts the images from 1."""

from collections import defaultdict

from pydantic import BaseModel, PositiveInt

from napari_ceph.io.formats.record import Format, Labels, Point, Source, point
from napari_ceph.landmark_sets import isbi_names
from napari_ceph.tracing import Scale


class _Entry(BaseModel):
    name: str | int
    point: tuple[float, float, PositiveInt]
    scale: float | None = None


class _File(BaseModel):
    points: list[_Entry]


def _claims(source: Source) -> bool:
    return source.lists("points", "name", "point")


def _read(source: Source) -> list[Labels]:
    # Its first 19 landmarks are those of ISBI. The rest keep their numbers.
    names = {str(number): name for number, name in enumerate(isbi_names(), 1)}
    images: dict[int, list[Point]] = defaultdict(list)
    scales = {}
    for entry in _File.model_validate(source.json).points:
        x, y, number = entry.point
        name = str(entry.name)
        images[number].append(point(names.get(name, name), (x, y)))
        if entry.scale and number not in scales:
            scales[number] = Scale(mm_per_pixel=entry.scale, source="manual")
    return [
        Labels.of(points, image=str(number), scale=scales.get(number))
        for number, points in sorted(images.items())
    ]


FORMAT = Format(
    "cl-detection",
    "CL-Detection",
    (".json",),
    _claims,
    _read,
    many_images=True,
    counts_images=True,
)
