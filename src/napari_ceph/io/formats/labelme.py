"""LabelMe and its forks. Of their shapes, only points are landmarks."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, TypeAdapter

from napari_ceph.io.formats.pairing import file_name
from napari_ceph.io.formats.record import Format, Labels, Source, json_text, point
from napari_ceph.tracing import XY

_ONE_PAIR = TypeAdapter(tuple[XY])


class _Shape(BaseModel):
    label: str | int | None = None
    points: Any
    shape_type: str | None = None


class _File(BaseModel):
    shapes: list[_Shape]
    imagePath: str | None = None
    imageWidth: int | None = None
    imageHeight: int | None = None


def _claims(source: Source) -> bool:
    return source.lists("shapes", "label", "points")


def _read(source: Source) -> list[Labels]:
    file = _File.model_validate(source.json)
    points = [
        point(str(shape.label or ""), *_ONE_PAIR.validate_python(shape.points))
        for shape in file.shapes
        if (shape.shape_type or "").strip().lower() == "point"
    ]
    size = (file.imageWidth, file.imageHeight)
    name = file_name(file.imagePath or "")
    return [Labels.of(points, image=name, size=size if all(size) else None)]


def _write(images: Sequence[Labels]) -> str:
    (labels,) = images
    width, height = labels.size or (None, None)
    plain = {"group_id": None, "description": "", "shape_type": "point"}
    return json_text(
        {
            "version": "5.0.0",
            "flags": {},
            "shapes": [
                {"label": name, "points": [xy], **plain, "flags": {}}
                for name, xy in labels.points.items()
            ],
            "imagePath": labels.image,
            "imageData": None,
            "imageHeight": height,
            "imageWidth": width,
        }
    )


FORMAT = Format(
    "labelme",
    "LabelMe",
    (".json", ".labelme.json"),
    _claims,
    _read,
    _write,
    links_image=True,
)
