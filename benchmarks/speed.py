"""Time and memory, through the API and the command line. Run it on an idle machine."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import DATA

import napari_ceph as ceph

COMMAND = Path(sys.executable).with_name("napari-ceph")
FOLDER = DATA / "isbi" / "test1" / "images"
FILES = sorted(FOLDER.iterdir())[:30]


def report(name, work, items):
    seconds = []
    for item in items:
        start = time.perf_counter()
        work(item)
        seconds.append(time.perf_counter() - start)
    print(f"{name:48} median {np.median(seconds):.3f} s, worst {max(seconds):.3f} s")


def peak_memory(name, who):
    print(f"{name:48} {resource.getrusage(who).ru_maxrss / 1024:.0f} MB")


def command(*arguments):
    subprocess.run([COMMAND, *arguments], check=True, capture_output=True)


def main():
    with tempfile.TemporaryDirectory() as out:
        report("napari-ceph --help", command, ["--help"] * 5)
        report(
            "detect, one image, cold",
            lambda f: command("detect", f, "--out", out),
            FILES[:5],
        )
    with tempfile.TemporaryDirectory() as out:
        report(
            "detect, 150 images", lambda f: command("detect", f, "--out", out), [FOLDER]
        )
    peak_memory("peak memory of those commands", resource.RUSAGE_CHILDREN)

    model = ceph.load_model()
    model.detect(ceph.read_image(FILES[-1]))
    report(
        "1935 x 2400 JPEG to points", lambda f: model.detect(ceph.read_image(f)), FILES
    )
    peak_memory("peak memory so far", resource.RUSAGE_SELF)
    report("the same, with the ruler", ceph.trace, FILES)
    images = [ceph.read_image(file) for file in FILES]
    traced = [(image, model.detect(image)) for image in images]
    report(
        "the ruler, once landmarks are known",
        lambda pair: ceph.calibrate(*pair),
        traced,
    )
    bare = [
        (ceph.Cephalogram(i.pixels[:, : i.info.width * 3 // 4]), t) for i, t in traced
    ]
    report(
        "the same, where there is no ruler", lambda pair: ceph.calibrate(*pair), bare
    )
    looks = [model.look(image) for image in images[:10]]
    report(
        "solving again with a pin",
        lambda look: model.solve(look, {"S": (835, 996)}),
        looks,
    )
    changes = {
        "turned and inverted": lambda pixels: 255 - np.rot90(pixels),
        "484 x 600": lambda pixels: pixels[::4, ::4],
        "5805 x 7200": lambda pixels: pixels.repeat(3, 0).repeat(3, 1),
    }
    for name, change in changes.items():
        changed = (ceph.Cephalogram(change(image.pixels)) for image in images[:10])
        report(f"pixels to points and scale, {name}", ceph.trace, changed)


if __name__ == "__main__":
    main()
