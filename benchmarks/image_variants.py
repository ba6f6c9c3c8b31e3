"""One radiograph from each device, saved in every way, against its clean file.

With `--all`, each of the real images is checked instead for a refusal or a turn.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from common import DATA, ROOT, index

import napari_ceph as ceph
from napari_ceph.landmarks.orientation import UPRIGHT

sys.path.append(str(ROOT / "tests"))
from helpers import points_of
from saved_variants import VARIANTS, Placing

LIMIT_MM = 0.3


def real_images():
    for data_set in ("aariz", "isbi"):
        for row in index(data_set):
            path = DATA / data_set / row["split"] / "images" / f"{row['id']}.jpg"
            yield path, row.get("device", "ISBI"), row


def one_of_each_device(number):
    devices = defaultdict(list)
    for path, device, row in real_images():
        if row["split"] != "train" and row["ruler_read"] == "1":
            devices[device].append(path)
    return {device: paths[number] for device, paths in devices.items()}


def tracer():
    """Pixels that are exactly the same are traced once."""
    images = {}
    traced = cache(lambda key: ceph.trace(images.pop(key)))

    def trace(path):
        image = ceph.read_image(path)
        key = hash((image.pixels.tobytes(), image.pixels.shape, image.pixel_aspect))
        images[key] = ceph.Cephalogram(image.pixels, None, image.pixel_aspect)
        return traced(key)

    return trace


def departure(tracing, placing, clean):
    """The mean distance in millimetres, and the scale's error in per cent."""
    found, expected = points_of(tracing), points_of(clean)
    misses = [
        np.linalg.norm(placing.undo(found[name]) - xy) if name in found else np.inf
        for name, xy in expected.items()
    ]
    size = clean.scale.mm_per_pixel
    scale = tracing.scale.mm_per_pixel * placing.zoom[0] if tracing.scale else np.nan
    return np.mean(misses) * size, 100 * abs(scale / size - 1)


def compare_variants(word, number):
    devices, trace = one_of_each_device(number), tracer()
    print(
        "Mean distance in mm / scale error in % (nan: no scale) on", *devices, sep=" | "
    )
    pixels = [ceph.read_image(path).pixels for path in devices.values()]
    cleans = [trace(path) for path in devices.values()]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "r\u00f6ntgen \u982d 1.JPG")
        for name, write in VARIANTS.items():
            if word not in name:
                continue
            row = []
            for source, clean in zip(pixels, cleans, strict=True):
                placing = write(source, path) or Placing()
                try:
                    row.append(departure(trace(path), placing, clean))
                except ceph.CephError:
                    row.append((np.inf, np.nan))
            print(
                f"{name:26}",
                *(f"{mm:5.2f} /{off:5.2f} " for mm, off in row),
                flush=True,
            )
            results += row
    distances, errors = np.transpose(results)
    print(
        f"{np.sum(distances <= LIMIT_MM)} of {len(results)} within {LIMIT_MM} mm, "
        f"worst {distances.max():.2f}; {np.isfinite(errors).sum()} have a scale, worst "
        f"{np.nanmax(errors):.2f} %"
    )


def check_every_image():
    model, matches, errors, faults = ceph.load_model(), [], [], 0
    for path, _, row in real_images():
        try:
            image = ceph.read_image(path)
            appearance = model.look(image)
            matches.append(appearance.match / model.typical.match)
            if appearance.orientation != UPRIGHT:
                raise ceph.CephError(f"{path}: taken as {appearance.orientation}")
        except ceph.CephError as error:
            faults += 1
            print(error, flush=True)
            continue
        result = ceph.explain_scale(image, model.solve(appearance))
        if result.scale:
            truth = float(row["ruler_mm_per_pixel"])
            errors.append(100 * abs(result.scale.mm_per_pixel / truth - 1))
        else:
            print(f"{path}: {result.note}", flush=True)
    print(
        f"{len(matches)} images recognised, {faults} refused or turned; the weakest "
        f"match is {min(matches):.2f} of the typical one. {len(errors)} have a scale, "
        f"off by {np.mean(errors):.3f} % on average and {max(errors):.2f} % at worst"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--only", default="", help="a word in the variants' names")
    parser.add_argument(
        "--image", type=int, default=0, help="which of a device's images"
    )
    options = parser.parse_args()
    check_every_image() if options.all else compare_variants(
        options.only, options.image
    )
