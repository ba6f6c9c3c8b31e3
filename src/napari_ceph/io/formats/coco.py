"""COCO keypoints: many images, and for each a flat list of x, y and visibility."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from napari_ceph.io.formats.record import (
    Format,
    Labels,
    Point,
    Source,
    all_names,
    json_text,
    point,
)

_VISIBLE = 2


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int = 0
    height: int = 0


class _Category(BaseModel):
    id: int | str
    keypoints: list[str | int] = []


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    keypoints: list[float] = []


class _File(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def _claims(source: Source) -> bool:
    return (
        source.lists("annotations")
        and source.lists("categories")
        and any(
            isinstance(each, dict) and each.get("keypoints")
            for each in source.json["categories"]
        )
    )


def _read(source: Source) -> list[Labels]:
    file = _File.model_validate(source.json)
    names = {str(each.id): each.keypoints for each in file.categories}
    points: dict[str, list[Point]] = {str(each.id): [] for each in file.images}
    if len(points) < len(file.images):
        raise source.fault("two of its images have the same id")
    faults = {}
    for each in (each for each in file.annotations if each.keypoints):
        image, values = str(each.image_id), each.keypoints
        known = names.get(str(each.category_id), [])
        if len(values) != 3 * len(known):
            faults[image] = f"it has {len(values)} numbers for {len(known)} keypoints"
        elif image in points:
            triples = zip(known, values[::3], values[1::3], values[2::3], strict=True)
            points[image] += (
                point(str(name), (x, y) if v > 0 else None) for name, x, y, v in triples
            )
    return [
        Labels.of(
            points[str(each.id)],
            image=each.file_name,
            size=(each.width, each.height) if each.width and each.height else None,
            fault=faults.get(str(each.id), ""),
        )
        for each in file.images
    ]


def _write(images: Sequence[Labels]) -> str:
    names = all_names(images)
    category = {"id": 1, "name": "cephalogram", "supercategory": "radiograph"}
    numbered = list(enumerate(images, 1))
    return json_text(
        {
            "info": {"description": "Cephalometric landmarks"},
            "licenses": [],
            "images": [_image(*each) for each in numbered],
            "annotations": [_annotation(*each, names) for each in numbered],
            "categories": [category | {"keypoints": names, "skeleton": []}],
        }
    )


def _image(number: int, labels: Labels) -> dict[str, Any]:
    size = dict(zip(("width", "height"), labels.size or (), strict=False))
    return {"id": number, "file_name": labels.image, **size}


def _annotation(number: int, labels: Labels, names: list[str]) -> dict[str, Any]:
    points = labels.points
    x, y = zip(*points.values(), strict=True)
    width, height = max(x) - min(x), max(y) - min(y)
    triples = ((*points[n], _VISIBLE) if n in points else (0, 0, 0) for n in names)
    return {
        "id": number,
        "image_id": number,
        "category_id": 1,
        "iscrowd": 0,
        "bbox": [min(x), min(y), width, height],
        "area": width * height,
        "num_keypoints": len(points),
        "keypoints": [value for triple in triples for value in triple],
    }


FORMAT = Format(
    "coco",
    "COCO keypoints",
    (".json", ".coco.json"),
    _claims,
    _read,
    _write,
    many_images=True,
)
