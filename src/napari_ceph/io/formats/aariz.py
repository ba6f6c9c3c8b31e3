"""Label files of the Aariz data set."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from pydantic import BaseModel

from napari_ceph.io.formats.record import Format, Labels, Source, json_text, point
from napari_ceph.landmark_sets import title


class _Position(BaseModel):
    x: float
    y: float


class _Entry(BaseModel):
    symbol: str
    value: _Position


class _File(BaseModel):
    landmarks: list[_Entry]


def _claims(source: Source) -> bool:
    return source.lists("landmarks", "symbol", "value")


def _read(source: Source) -> list[Labels]:
    entries = _File.model_validate(source.json).landmarks
    return [Labels.of([point(e.symbol, (e.value.x, e.value.y)) for e in entries])]


def _write(images: Sequence[Labels]) -> str:
    (labels,) = images
    entries = [
        {
            "title": title(name) or name,
            "symbol": name.replace("'", "`"),
            "value": {"x": x, "y": y},
        }
        for name, (x, y) in labels.points.items()
    ]
    stem = PurePosixPath(labels.image).stem
    return json_text({"ceph_id": stem, "landmarks": entries})


FORMAT = Format("aariz", "Aariz", (".json", ".aariz.json"), _claims, _read, _write)
