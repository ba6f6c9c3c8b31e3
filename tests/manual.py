"""The manual's pages, and the files that its examples speak of."""

import re
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from helpers import write_dicom
from markdown_it import MarkdownIt
from PIL import Image

import napari_ceph as ceph

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
MM_PER_PIXEL = 0.16
# Each is the sample, turned by so many degrees and shifted by so many pixels.
STUDY = {
    "P1/before.dcm": (0, 0),
    "P1/after.dcm": (7, -60),
    "P2/before.dcm": (-7, -40),
    "P2/after.dcm": (13, -90),
}


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(text_of(page))


def blocks(page):
    """The fenced blocks, as (language, text)."""
    return [(each.info, each.content) for each in _tokens(page) if each.type == "fence"]


def links(page):
    inline = (child for each in _tokens(page) for child in each.children or ())
    return [url for e in inline if (url := e.attrGet("href") or e.attrGet("src"))]


def anchors(page):
    """Those that GitHub gives the headings."""
    tokens = _tokens(page)
    titles = (tokens[i + 1] for i, e in enumerate(tokens) if e.type == "heading_open")
    return {re.sub(r"[^\w -]", "", e.content.lower()).replace(" ", "-") for e in titles}


def write_files(folder, sample, points):
    """A patient, a study with two readers and a table, and other tools' labels."""
    write_dicom(folder / "patient.dcm", sample.pixels)
    (table,) = (text for kind, text in blocks("docs/formats.md") if kind == "csv")
    (folder / "study.csv").write_text(table)

    points = points | {"Ba": (points["Ar"] + points["Go"]) / 2}
    for name, (degrees, shift) in STUDY.items():
        _write_visit(folder, name, sample.pixels, points, degrees, shift)
    outcome = ceph.convert(
        folder / "images", folder / "study.tps", "tps", labels=folder / "first"
    )
    assert not outcome.failures

    Image.fromarray(sample.pixels).save(folder / "ceph.png", compress_level=0)
    ceph.write_tracing(_traced(folder / "ceph.png", {}), folder / "ceph.png.ceph.json")
    bottom = len(sample.pixels) - 1
    rows = (
        f"{name}\t{x * MM_PER_PIXEL:.2f}\t{(bottom - y) * MM_PER_PIXEL:.2f}\n"
        for name, (x, y) in points.items()
    )
    (folder / "export.txt").write_text("".join(rows))


def _write_visit(folder, name, pixels, points, degrees, shift):
    height, width = pixels.shape
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    warp[0, 2] += shift
    path = folder / "images" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    write_dicom(
        path,
        cv2.warpAffine(pixels, warp, (width, height), borderMode=cv2.BORDER_REPLICATE),
        PixelSpacing=[MM_PER_PIXEL] * 2,
        PixelSpacingCalibrationType="FIDUCIAL",
    )
    rng = np.random.default_rng(abs(shift))
    for reader in ("first", "second"):
        placed = {n: warp @ (*xy, 1) + rng.normal(0, 2, 2) for n, xy in points.items()}
        file = folder / reader / f"{name}.ceph.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        ceph.write_tracing(_traced(path, placed), file)


def _traced(image, points):
    return ceph.Tracing(
        image=ceph.read_info(image),
        scale=ceph.Scale(mm_per_pixel=MM_PER_PIXEL, source="manual"),
        landmarks={name: ceph.Landmark.placed(name, xy) for name, xy in points.items()},
    )
