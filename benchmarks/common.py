"""Where the benchmarks find their data, and how they lay it out."""

import csv
import os
import shutil
from pathlib import Path

import napari_ceph as ceph
from napari_ceph.io.labels import LabelledFile
from napari_ceph.io.tracing_file import tracing_path

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("NAPARI_CEPH_DATA", ROOT.parent / "shared" / "data"))
READERS = ("senior", "junior")


def aariz_index(split: str) -> list[dict[str, str]]:
    with (DATA / "aariz" / "index.csv").open(encoding="utf-8") as table:
        return [row for row in csv.DictReader(table) if row["split"] == split]


def prepare_aariz(split: str) -> Path:
    """Copy a split's images, each with a tracing file that holds its ruler's scale."""
    folder = ROOT / "build" / "aariz" / split
    folder.mkdir(parents=True, exist_ok=True)
    for row in aariz_index(split):
        path = folder / f"{row['id']}.jpg"
        if not tracing_path(path).exists():
            shutil.copyfile(DATA / "aariz" / split / "images" / path.name, path)
            size = float(row["ruler_mm_per_pixel"])
            scale = ceph.Scale(mm_per_pixel=size, source="manual")
            tracing = ceph.Tracing(image=ceph.read_image(path).info, scale=scale)
            ceph.write_tracing(tracing, tracing_path(path))
    return folder


def aariz(split: str) -> list[LabelledFile]:
    labels = [DATA / "aariz" / split / reader for reader in READERS]
    return ceph.find_labelled(prepare_aariz(split), labels)


def isbi(split: str) -> list[LabelledFile]:
    """ISBI images at the 0.1 mm a pixel that published figures assume."""
    folder = DATA / "isbi" / split
    labels = [folder / reader for reader in READERS]
    return ceph.find_labelled(folder / "images", labels, mm_per_pixel=0.1)
