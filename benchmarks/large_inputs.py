"""Time and memory as the input grows, and how quickly bad input is refused.

Each job is a fresh `napari-ceph detect`, so the figures include its start.
"""

import argparse
import sys
import tempfile
import zipfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from timing import command

GROWTH = (1, 10, 32)  # The last is just under the limit.
SAVED_AS = {"jpg": "JPEG colour", "png": "PNG 12-bit", "dcm": "DICOM inverse twice"}
TOO_LARGE = ("huge.jpg", "huge.png", "huge.tif", "huge.dcm")


def make_files(folder):
    import cv2
    import numpy as np
    from common import DATA, ROOT

    sys.path.append(str(ROOT / "tests"))
    from helpers import write_dicom
    from saved_variants import VARIANTS

    pixels = cv2.imread(str(DATA / "isbi/test1/images/151.jpg"), cv2.IMREAD_GRAYSCALE)
    for growth in GROWTH:
        large = cv2.resize(pixels, None, fx=growth**0.5, fy=growth**0.5)
        for suffix, variant in SAVED_AS.items():
            if growth < GROWTH[-1] or suffix == "jpg":
                VARIANTS[variant](large, folder / f"x{growth}.{suffix}")
    small = cv2.resize(pixels, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(folder / "small.jpg"), small)
    blank = np.zeros((13_000, 13_000), np.uint8)
    for name in TOO_LARGE[:-1]:
        cv2.imwrite(str(folder / name), blank)
    write_dicom(folder / TOO_LARGE[-1], blank)
    with (
        zipfile.ZipFile(
            folder / "huge.cephmodel", "w", zipfile.ZIP_DEFLATED, True, 1
        ) as model,
        model.open("network.onnx", "w") as member,
    ):
        for _ in range(4):
            member.write(blank)


def make_light_model(folder):
    """A coarse forest for a generated image, so that the batch's own work shows."""
    import cv2
    from common import ROOT

    import napari_ceph as ceph
    from napari_ceph.io.labels import Example

    sys.path.append(str(ROOT / "tests"))
    from helpers import kite

    scale = ceph.Scale(mm_per_pixel=0.15, source="manual")
    examples = [
        Example(ceph.Cephalogram(i), [p], scale) for i, p in map(kite, range(8))
    ]
    model = ceph.train(examples, engine="forest", preset="paper")
    ceph.save_model(model, folder / "light.cephmodel")
    cv2.imwrite(str(folder / "small.jpg"), kite(100)[0])


def detect(title, *arguments):
    with tempfile.TemporaryDirectory() as out:
        table = f"{out}/a.csv"
        run = command("detect", *arguments, "--out", out, "--csv", table, check=False)
    print(f"{title:24} {run}  {run.failure.partition(': ')[2]}", flush=True)


def single_files(folder):
    for growth in GROWTH:
        for path in sorted(folder.glob(f"x{growth}.*")):
            detect(f"{4.644 * growth:.0f} megapixels, {path.suffix}", path)
    for file in TOO_LARGE:
        detect(file, folder / file)
    model = folder / "huge.cephmodel"
    detect(model.name, folder / "small.jpg", "--model", model)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="images in the batch")
    parser.add_argument(
        "--light", action="store_true", help="batches alone, with a tiny model"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, choices = Path(name), []
        # A child's peak memory starts from this process's, which must stay small.
        with ProcessPoolExecutor(1, get_context("spawn")) as maker:
            maker.submit(
                make_light_model if options.light else make_files, folder
            ).result()
        if options.light:
            choices = ["--model", folder / "light.cephmodel", "--mm-per-pixel", "1"]
        else:
            single_files(folder)
        for size in (options.count // 10, options.count):
            batch = folder / f"batch of {size}"
            batch.mkdir()
            for number in range(size):
                (batch / f"{number}.jpg").symlink_to(folder / "small.jpg")
            detect(batch.name, batch, *choices)


if __name__ == "__main__":
    main()
