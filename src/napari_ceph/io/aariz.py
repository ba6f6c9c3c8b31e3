"""Label files of the Aariz data set."""

from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from napari_ceph.errors import FileError, blaming
from napari_ceph.io.text import read_json
from napari_ceph.landmark_sets import standard_name
from napari_ceph.tracing import Landmark


class _Position(BaseModel):
    x: FiniteFloat
    y: FiniteFloat


class _Entry(BaseModel):
    symbol: str
    value: _Position


class _File(BaseModel):
    landmarks: list[_Entry]


def read_aariz(path: Path) -> list[Landmark]:
    landmarks = {}
    with blaming(path, "it is not an Aariz label file", ValueError):
        for entry in _File.model_validate(read_json(path)).landmarks:
            name = standard_name(entry.symbol)
            if name in landmarks:
                raise FileError(path, f"{name} is listed twice")
            landmarks[name] = Landmark.placed(name, (entry.value.x, entry.value.y))
    return list(landmarks.values())
