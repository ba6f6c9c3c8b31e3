"""`.cephmodel`: a zip of JSON, arrays and ONNX. Opening one runs no code."""

import io
import json
import threading
import zipfile
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from napari_ceph.errors import FileError, blaming
from napari_ceph.files import write_atomically
from napari_ceph.landmark_sets import DATA_FOLDER
from napari_ceph.landmarks.forest.engine import ForestEngine
from napari_ceph.landmarks.model import BUNDLED_NAME, Card, Model, TypicalScores
from napari_ceph.landmarks.network.engine import NetworkEngine
from napari_ceph.landmarks.refinement import Refinement
from napari_ceph.landmarks.shape import GameConstants, ShapeModel
from napari_ceph.landmarks.uncertainty import Uncertainty

SUFFIX = ".cephmodel"
BUNDLED = DATA_FOLDER / f"{BUNDLED_NAME}{SUFFIX}"
_FORMAT = "napari-ceph-model"
_VERSION = 1
_MAX_BYTES = 500_000_000
_MAX_TEXT_BYTES = 10_000_000
_REFINEMENT = "refinement.npz"
_ARRAYS = ("mean", "graph", "densities")
_LOADING = threading.Lock()


class _Description(BaseModel):
    format: str = _FORMAT
    version: int = _VERSION
    engine: Literal["network", "forest"]
    card: Card
    game: GameConstants
    uncertainty: Uncertainty
    typical: TypicalScores
    refinement_strength: Annotated[float, Field(gt=0, le=10)] | None = None


def load_model(path: Path | str | None = None) -> Model:
    """Open a model file, or the bundled model."""
    if path is not None:
        return _read(Path(path))
    with _LOADING:  # A batch's threads all ask for it at once.
        return _bundled()


def save_model(model: Model, path: Path | str) -> None:
    """Write a model file."""
    description = _Description(
        engine=model.engine.kind,  # type: ignore[arg-type]
        card=model.card,
        game=model.shape.constants,
        uncertainty=model.uncertainty,
        typical=model.typical,
        refinement_strength=model.refinement.strength if model.refinement else None,
    )
    with (
        write_atomically(Path(path)) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr("model.json", description.model_dump_json(indent=1))
        # Weights hardly compress, and open faster as they are.
        for name, content in model.engine.members().items():
            archive.writestr(name, content, zipfile.ZIP_STORED)
        if model.refinement:
            with archive.open(_REFINEMENT, "w") as member:
                np.savez(member, allow_pickle=False, **model.refinement.arrays())
        for name in _ARRAYS:
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, getattr(model.shape, name), allow_pickle=False)


@cache
def _bundled() -> Model:
    return _read(BUNDLED)


def _read(path: Path) -> Model:
    # ONNX Runtime's errors share no base class but Exception.
    problem = "it is not a napari-ceph model, or it is damaged"
    with blaming(path, problem, Exception), _opened(path) as archive:
        _check_size(archive, path)
        content = json.loads(archive.read("model.json"))
        if content.get("format") != _FORMAT:
            raise FileError(path, "it is not a napari-ceph model")
        if (version := content.get("version")) != _VERSION:
            cause = (
                f"it has format version {version}, and this release reads {_VERSION}"
            )
            raise FileError(path, cause)
        description = _Description.model_validate(content)
        mean, graph, densities = (_array(archive, name) for name in _ARRAYS)
        engine = NetworkEngine if description.engine == "network" else ForestEngine
        refinement = None
        if strength := description.refinement_strength:
            arrays = np.load(io.BytesIO(archive.read(_REFINEMENT)), allow_pickle=False)
            refinement = Refinement.from_arrays(arrays, strength)
        model = Model(
            description.card,
            engine.load(archive.read),
            ShapeModel(mean, graph, densities, description.game),
            description.uncertainty,
            description.typical,
            refinement,
        )
        _check_parts_agree(model)
        return model


def _opened(path: Path) -> zipfile.ZipFile:
    with path.open("rb") as stream:
        start = stream.read(2)
    if not start:
        raise FileError(path, "the file is empty")
    if start == b"PK" and not zipfile.is_zipfile(path):
        raise FileError(path, "the file is cut off, or damaged at its end")
    return zipfile.ZipFile(path)


def _check_size(archive: zipfile.ZipFile, path: Path) -> None:
    """By the headers, and with the arrays' own archives unpacked too."""
    total = 0
    for member in archive.infolist():
        size = member.file_size
        if member.filename.endswith(".npz") and total + size <= _MAX_BYTES:
            with archive.open(member) as stream, zipfile.ZipFile(stream) as arrays:
                size = max(size, sum(each.file_size for each in arrays.infolist()))
        if member.filename.endswith(".json") and size > _MAX_TEXT_BYTES:
            limit = f"{_MAX_TEXT_BYTES // 10**6} MB for a model's description"
            raise FileError(path, f"it is over the limit of {limit}")
        total += size
    if total > _MAX_BYTES:
        limit = f"{_MAX_BYTES // 10**6} MB for a model"
        raise FileError(path, f"it is over the limit of {limit}")


def _array(archive: zipfile.ZipFile, name: str) -> NDArray:
    with archive.open(f"{name}.npy") as member:
        return np.load(member, allow_pickle=False)


def _check_parts_agree(model: Model) -> None:
    shape = model.shape
    counts = {
        len(model.players),
        len(set(model.players)),
        len(model.refinement.order if model.refinement else model.players),
        model.engine.landmarks,
        len(model.uncertainty.intercepts),
        len(shape.mean),
        *shape.graph.shape,
    }
    if len(counts) > 1 or len(shape.densities) != len(shape.edges[0]):
        raise ValueError("its parts disagree on the number of landmarks")
