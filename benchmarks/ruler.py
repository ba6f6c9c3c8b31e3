"""The ruler on real images: by device, changed in many ways, and cropped away.

The head's size comes from the bundled model, on the image as it is.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import cv2
import numpy as np
from common import DATA, index, ruler_line, scale_read
from threadpoolctl import threadpool_limits

import napari_ceph as ceph
from napari_ceph.calibration import head_size


def tilted(pixels, degrees):
    height, width = pixels.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    size = np.abs(matrix[:, :2]) @ [width, height]
    matrix[:, 2] += (size - [width, height]) / 2
    return cv2.warpAffine(pixels, matrix, size.astype(int), flags=cv2.INTER_CUBIC)


def variants(pixels, row, rng):
    """(name, pixels, zoom) for each change. Cropping needs the ruler's place."""
    yield "as it is", pixels, 1
    yield "mirrored", pixels[:, ::-1], 1
    yield "inverted", 255 - pixels, 1
    yield "turned a quarter", np.rot90(pixels, rng.choice([1, 3])), 1
    yield "tilted up to 30 degrees", tilted(pixels, rng.uniform(-30, 30)), 1
    for name, low, high in (
        ("shrunk to 0.4-0.9", 0.4, 0.9),
        ("enlarged 1.1-2", 1.1, 2),
    ):
        zoom = rng.uniform(low, high)
        method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        yield (
            name,
            cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=method),
            zoom,
        )
    if row["ruler_read"] == "1":
        margin = 6 / float(row["ruler_mm_per_pixel"])
        xs, ys = ([float(row[f"ruler_{axis}{end}"]) for end in "01"] for axis in "xy")
        yield "ruler cropped off the side", pixels[:, : int(min(xs) - 1.5 * margin)], 1
        yield "ruler cropped off the top", pixels[int(max(ys) + margin) :], 1


def measure(job):
    number, data_set, row = job
    cv2.setNumThreads(1)
    image = ceph.read_image(
        DATA / data_set / row["split"] / "images" / f"{row['id']}.jpg"
    )
    head_px, truth = head_size(image, None), float(row["ruler_mm_per_pixel"])
    with threadpool_limits(1):
        return [
            (
                name,
                scale_read(pixels, head_px and head_px * zoom),
                ceph.Scale(mm_per_pixel=truth / zoom, source="manual"),
            )
            for name, pixels, zoom in variants(
                image.pixels, row, np.random.default_rng(number)
            )
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every nth image")
    parser.add_argument("--split", help="take only this split")
    options = parser.parse_args()
    rows = [(name, row) for name in ("aariz", "isbi") for row in index(name)]
    jobs = [
        (n, *each)
        for n, each in enumerate(rows)
        if options.split in (None, each[1]["split"])
    ]
    jobs = jobs[:: options.every]
    by_device, by_variant = defaultdict(list), defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for (_, data_set, row), results in zip(
            jobs, pool.map(measure, jobs), strict=True
        ):
            for name, found, truth in results:
                by_variant[name].append((found, truth))
                error = found and 45 * abs(truth.mm_per_pixel / found.mm_per_pixel - 1)
                if found and (error > 1 or "cropped" in name):
                    print(f"Wrong: {row['id']}, {name}, by {error:.2f} mm", flush=True)
            if row["ruler_read"] == "1":
                for group in {row.get("device", "isbi"), data_set}:
                    by_device[group].append(results[0][1:])
    for groups in (dict(sorted(by_device.items())), by_variant):
        print()
        for name, pairs in groups.items():
            print(ruler_line(name, pairs))


if __name__ == "__main__":
    main()
