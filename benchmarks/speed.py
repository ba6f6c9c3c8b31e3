"""Every command and API call, on a small and a large input. Use an idle machine.

The images are 1935 x 2400 JPEG files. training_speed.py times `train`, and
analysis_speed.py and label_formats.py time studies of thousands.
"""

import argparse
import shutil
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from common import DATA, READERS
from timing import command, report

import napari_ceph as ceph

SPLIT = DATA / "isbi" / "test1"
FILES = sorted((SPLIT / "images").iterdir())
LABELS = [SPLIT / reader for reader in READERS]
FEW, MANY = 10, 80


def folder_of(size, root):
    folder = root / str(size)
    folder.mkdir()
    for file in FILES[:size]:
        shutil.copyfile(file, folder / file.name)
    return folder


def show(name, *arguments, times=1):
    runs = sorted(command(*arguments) for _ in range(times))
    print(f"{name:52} {runs[times // 2]}", flush=True)
    return runs[times // 2].seconds


def detect(root, one, few, many):
    show("--help", "--help", times=3)
    # A tracing from an earlier run would spare a later one the ruler.
    runs = sorted(
        command("detect", file, "--out", root / "cold") for file in FILES[-5:]
    )
    print(f"{'detect, 1 image (median of 5)':52} {runs[2]}")
    command("detect", one)
    show(f"detect, {FEW} images", "detect", few, "--csv", root / "few.csv")
    seconds = show(f"detect, {MANY} images", "detect", many, "--csv", root / "many.csv")
    print(f"{'  with its start, that is':52} {MANY / seconds:7.2f} images a second")


def commands(root, one, few, many):
    senior, junior = (("--labels", each) for each in LABELS)
    scale, new = ("--mm-per-pixel", "0.1"), (root / f"{n}.csv" for n in count())
    for size, folder in ((1, one), (FEW, few)):
        show(f"calibrate, {size}", "calibrate", folder)
        show(f"evaluate, {size}", "evaluate", folder, *senior, *junior, *scale)
        show(f"report, {size}", "report", folder)
    for size, folder in ((1, one), (MANY, many)):
        show(f"measure, {size}", "measure", folder, "--csv", next(new))
        show(f"convert, {size}", "convert", folder, "--to", "csv", "--out", next(new))
        show(f"agreement, {size}", "agreement", folder, *senior, *junior, *scale)
    for size, folder in ((FEW, few), (MANY, many)):
        show(f"train --check, {size}", "train", folder, *senior, *scale, "--check")
    visits = (few / file.name for file in FILES[:2])
    show("superimpose --pdf", "superimpose", *visits, "--pdf", root / "visits.pdf")


def image_calls(root):
    model, files = ceph.load_model(), FILES[:8]
    saved = root / "saved.cephmodel"
    report("save_model", lambda path: ceph.save_model(model, path), [saved])
    report("load_model", ceph.load_model, [saved] * 3)
    ceph.trace(FILES[-1])
    report("read_info", ceph.read_info, files)
    report("read_image", ceph.read_image, files)
    report("file to points", lambda file: model.detect(ceph.read_image(file)), files)
    report("trace: file to points and scale", ceph.trace, files)
    images = [ceph.read_image(file) for file in files[:5]]
    looks = [model.look(image) for image in images]
    report("solve, with a pin", lambda e: model.solve(e, {"S": (835, 996)}), looks)
    traced = list(zip(images, map(model.solve, looks), strict=True))
    report("calibrate, given the landmarks", lambda pair: ceph.calibrate(*pair), traced)
    bare = [(ceph.Cephalogram(image.pixels[:, :1450]), t) for image, t in traced]
    report("the same, without a ruler", lambda pair: ceph.calibrate(*pair), bare)
    changes = {
        "turned and inverted": lambda pixels: 255 - np.rot90(pixels),
        "484 x 600": lambda pixels: pixels[::4, ::4],
        "5805 x 7200": lambda pixels: pixels.repeat(3, 0).repeat(3, 1),
    }
    for name, change in changes.items():
        changed = (ceph.Cephalogram(change(image.pixels)) for image in images[:3])
        report(f"trace, {name}", ceph.trace, changed)


def tracing_calls(root, folder):
    """Each call on a whole folder's tracings, whose size is the folder's name."""
    size, out, pdf = folder.name, root / f"out {folder.name}", root / "a.pdf"
    files = ceph.find_labelled(folder, LABELS, 0.1)
    examples = [file.load() for file in files]
    truths = [example.truth for example in examples]
    paths = sorted(folder.glob("*.ceph.json"))
    tracings = [ceph.read_tracing(path) for path in paths]
    readers = {"people": truths, "model": tracings}
    study = root / "study.csv"
    rows = (f"{each.image.name},P{n // 2}\n" for n, each in enumerate(tracings))
    study.write_text("".join(["image,patient\n", *rows]), encoding="utf-8")
    calls = {
        "read_tracing": lambda: list(map(ceph.read_tracing, paths)),
        "write_tracing": lambda: list(map(ceph.write_tracing, tracings, paths)),
        "read_study": lambda: ceph.read_study(study),
        "measure": lambda: ceph.measure(tracings),
        "changes": lambda: ceph.changes(tracings, study=study),
        "evaluate": lambda: ceph.evaluate(zip(tracings, truths, strict=True)).overall,
        "agreement": lambda: ceph.agreement(readers).measurements,
        "write_bland_altman": lambda: ceph.write_bland_altman(
            ceph.agreement(readers), pdf
        ),
        "find_labelled": lambda: ceph.find_labelled(folder, LABELS),
        "check_labels": lambda: ceph.check_labels(examples),
        "write_labels": lambda: ceph.write_labels(truths, out / "all.csv", "csv"),
        "read_labels": lambda: ceph.read_labels(out / "all.csv"),
        "import_labels": lambda: ceph.import_labels(out / "all.csv", FILES[0]),
        "convert": lambda: ceph.convert(folder, out / "coco", "coco", labels=LABELS[0]),
    }
    for name, call in calls.items():
        report(f"{name}, {size}", lambda call: call(), [call])


def pair_calls(root, folder):
    first, second = map(ceph.read_tracing, sorted(folder.glob("*.ceph.json"))[:2])
    pdfs, laid = [root / "a.pdf"] * 3, ceph.superimpose(first, second)
    report("report", lambda pdf: ceph.report(FILES[0], first, pdf), pdfs)
    report("superimpose", lambda later: ceph.superimpose(first, later), [second] * 3)
    report("write_superimposition", lambda e: ceph.write_superimposition(laid, e), pdfs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detect", action="store_true", help="time `detect` alone")
    only_detect = parser.parse_args().detect
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        one, few, many = (folder_of(size, root) for size in (1, FEW, MANY))
        print("Commands from a cold start. A number counts the images.")
        detect(root, one, few, many)
        if only_detect:
            return
        commands(root, one, few, many)
        print("\nFrom Python. A function's first call includes its imports.")
        image_calls(root)
        for folder in (one, many):
            tracing_calls(root, folder)
        pair_calls(root, few)


if __name__ == "__main__":
    main()
