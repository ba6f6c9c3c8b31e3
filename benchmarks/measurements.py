"""The measurements' errors from detected landmarks, and what their error bars hold."""

import argparse

import common
import numpy as np

import napari_ceph as ceph
from napari_ceph.analysis.heads import Heads


def detected_and_true(model, files):
    """Detections take the true scale, so that only the landmarks are scored."""
    for file in files:
        example = file.load()
        truth = example.truth
        yield model.detect(example.image, force=True).replace(scale=truth.scale), truth


def errors(detected, true):
    table, truth = ceph.measure(detected), ceph.measure(true)
    table["miss"] = (table.value - truth.value).abs()
    table["holds"] = table.miss <= table.error
    table["differs"] = table.reading.fillna("") != truth.reading.fillna("")
    table = table.dropna(subset="miss")
    first = table.groupby("measurement").analysis.transform("first")
    once = table[table.analysis == first]
    means = once.groupby(["measurement", "unit"], sort=False)[
        ["miss", "error", "holds"]
    ]
    means = means.mean()
    print("| Measurement | Unit | Mean error | Mean error bar | Bar holds the truth |")
    print("|---|---|---|---|---|")
    for (name, unit), (miss, bar, holds) in means.iterrows():
        digits = 3 if unit == "ratio" else 2
        print(
            f"| {name} | {unit} | {miss:.{digits}f} | {bar:.{digits}f} | {holds:.0%} |"
        )
    for unit in ("deg", "mm"):
        print(f"Mean error in {unit}: {once[once.unit == unit].miss.mean():.2f}")
    print(
        f"The 90 % bars hold {once.holds.mean():.1%} of {len(once)} values, and from "
        f"{means.holds.min():.0%} to {means.holds.max():.0%} of one measurement's."
    )
    read = table.dropna(subset="reading")
    print(
        f"{read.differs.mean():.1%} of readings differ from the truth's. "
        f"{read.borderline.mean():.1%} are marked as borderline, and among them are "
        f"{read[read.differs].borderline.mean():.1%} of those that differ."
    )


def isbi_classes(model):
    detected, mean = zip(*detected_and_true(model, common.isbi("test1")), strict=True)
    folder = common.DATA / "isbi" / "test1"
    truths = {"mean of both": mean}
    for reader in common.READERS:
        files = ceph.find_labelled(folder / "images", [folder / reader], 0.1)
        truths[reader] = [file.load().truth for file in files]
    repeats = {row["id"] for row in common.index("isbi") if row["duplicate_of"]}
    found = ceph.measure(detected, "isbi")
    repeated = found.image.str.split(".").str[0].isin(repeats)
    names = list(dict.fromkeys(found.measurement))
    print(f"| Right classes, % | {' | '.join(names)} | Mean | Without repeats |")
    print("|---" * (len(names) + 3) + "|")
    for name, truth in truths.items():
        same = found["class"] == ceph.measure(truth, "isbi")["class"]
        right = 100 * same.fillna(False).astype(float)
        shares = right.groupby(found.measurement, sort=False).mean()
        cells = [*shares, right.mean(), right[~repeated].mean()]
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


def slips(detected, true):
    """The table in data/analyses/common/head.toml."""
    found, truth = Heads.of(detected), Heads.of(true)
    for name, points in found.points.items():
        misses = (points - truth.points[name]) / found.forward / found.spread[name]
        xy = np.array([misses.real, misses.imag])[:, np.isfinite(misses)]
        variances, axes = np.linalg.eigh(xy @ xy.T)
        short, long = np.sqrt(variances / variances.mean())
        tilt = np.degrees(np.arctan2(axes[1, 1], axes[0, 1])) % 180
        print(f'"{name}" = [{tilt:.0f}, {long:.2f}, {short:.2f}]')


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--isbi-model", metavar="FILE", help="score its classes on isbi/test1 instead"
    )
    parser.add_argument(
        "--slips", action="store_true", help="fit the errors' shapes on aariz/train"
    )
    arguments = parser.parse_args()
    model = ceph.load_model(arguments.isbi_model)
    if arguments.isbi_model:
        isbi_classes(model)
    elif arguments.slips:
        slips(*zip(*detected_and_true(model, common.aariz("train")[::3]), strict=True))
    else:
        errors(*zip(*detected_and_true(model, common.aariz("valid")), strict=True))


if __name__ == "__main__":
    main()
