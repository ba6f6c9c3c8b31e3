"""Where the benchmarks find their data, and how they lay it out."""

import csv
import os
import shutil
from pathlib import Path

import numpy as np

import napari_ceph as ceph
from napari_ceph.evaluation import RulerFigures
from napari_ceph.io.labels import LabelledFile
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.ruler.methods import Method
from napari_ceph.ruler.search import read_ruler
from napari_ceph.ruler.verdict import NoRulerError

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("NAPARI_CEPH_DATA", ROOT.parent / "shared" / "data"))
READERS = ("senior", "junior")


def index(data_set: str) -> list[dict[str, str]]:
    with (DATA / data_set / "index.csv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def aariz_index(split: str) -> list[dict[str, str]]:
    return [row for row in index("aariz") if row["split"] == split]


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


def scale_read(pixels, head_px, method=Method.AUTO) -> ceph.Scale | None:
    try:
        reading = read_ruler(np.ascontiguousarray(pixels), head_px, method)
    except NoRulerError:
        return None
    return ceph.Scale(mm_per_pixel=reading.mm_per_pixel, source="ruler")


def ruler_line(name, pairs) -> str:
    """The paper's measures for (reading, true scale) pairs."""
    figures = RulerFigures.of(pairs)
    text = f"{name:28} read {figures.read:3} of {figures.images:3}"
    if not figures.read:
        return text
    rates = " / ".join(f"{rate:.1f}" for rate in figures.sdr.values())
    return (
        f"{text}  mean {figures.mre_mm:.3f} mm ({figures.mpe_px:.2f} px)  "
        f"worst {figures.worst_mm:.3f} mm  within 0.25 / 0.5 / 1 mm: {rates} %"
    )
