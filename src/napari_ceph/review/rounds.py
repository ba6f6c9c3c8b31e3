"""A round of labelling: its settings lie with its tracings, so anyone can resume it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from napari_ceph import landmark_sets
from napari_ceph.errors import FileError, blaming
from napari_ceph.files import write_atomically
from napari_ceph.io.folders import ImageFile, visible_files
from napari_ceph.io.text import read_json
from napari_ceph.io.tracing_file import is_tracing_path

ROUND_FILE = ".napari-ceph-round.json"


class Blind(BaseModel):
    """The subset is written out, so that images added later cannot change it."""

    seed: int
    images: list[str]


class Round(BaseModel):
    """`landmarks` replace the model's, and `added` ones follow, each with its note."""

    model_config = ConfigDict(frozen=True)

    landmarks: dict[str, str] | None = None
    added: dict[str, str] = {}
    detect: bool = True
    blind: Blind | None = None

    @property
    def detects(self) -> bool:
        return self.detect and self.blind is None

    @property
    def wanted(self) -> list[str] | None:
        """The landmarks whose detections are shown. None stands for all."""
        return None if self.landmarks is None else self.names(())

    def names(self, of_model: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([*(self.landmarks or of_model), *self.added]))

    def definition(self, name: str) -> str:
        own = ((self.landmarks or {}) | self.added).get(name)
        return own or landmark_sets.definition(name) or ""

    def select(self, images: Sequence[ImageFile]) -> list[ImageFile]:
        """The images of this round, in its order."""
        if self.blind is None:
            return list(images)
        by_name = {image.name.as_posix(): image for image in images}
        return [by_name[name] for name in self.blind.images if name in by_name]


def read_round(folder: Path | None, otherwise: Round) -> Round:
    if folder is None:
        return otherwise
    path = folder / ROUND_FILE
    with blaming(path, "the round's settings are not valid", ValueError):
        return Round.model_validate(read_json(path)) if path.exists() else otherwise


def write_round(settings: Round, folder: Path) -> None:
    with write_atomically(folder / ROUND_FILE) as stream:
        stream.write(settings.model_dump_json(indent=1).encode() + b"\n")


def blind_subset(images: Sequence[ImageFile], count: int, seed: int) -> Blind:
    """The same images in the same order for every reader, on any computer."""
    names = sorted(
        (image.name.as_posix() for image in images),
        key=lambda name: hashlib.sha256(ascii((seed, name)).encode()).digest(),
    )
    return Blind(seed=seed, images=names[:count])


def start_blind_round(folder: Path, settings: Round, subset: Blind) -> None:
    """Earlier points can be neither shown nor overwritten, as `folder` has none."""
    if read_round(folder, Round()).blind is not None:
        raise FileError(folder, "it holds a blind round; choose it under Save to go on")
    if folder.is_dir() and any(map(is_tracing_path, visible_files(folder))):
        raise FileError(folder, "it holds tracings; a blind round needs a new folder")
    write_round(settings.model_copy(update={"blind": subset}), folder)
