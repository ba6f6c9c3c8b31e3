"""What the checks before training say of real labels, clean and with planted swaps."""

from itertools import combinations

import numpy as np
from common import DATA, READERS, index

import napari_ceph as ceph
from napari_ceph.landmarks.label_checks.alignment import usual_shape
from napari_ceph.landmarks.label_checks.inspection import check_labels
from napari_ceph.landmarks.label_checks.swaps import Norm

TRIALS = 200


def examples(*sources):
    for split, readers in sources:
        labels = [DATA / split / reader for reader in readers]
        scale = 0.1 if split.startswith("isbi") else None
        for file in ceph.find_labelled(DATA / split / "images", labels, scale):
            yield file.load()


def duplicates():
    both = examples(("isbi/train", ["senior"]), ("isbi/test1", ["senior"]))
    findings = check_labels(both)
    found = {
        pair
        for finding in findings
        if "same image" in finding.text
        for pair in combinations(sorted(name[:3] for name in finding.images), 2)
    }
    true = {(r["duplicate_of"], r["id"]) for r in index("isbi") if r["duplicate_of"]}
    print(
        f"ISBI, senior: {len(found & true)} of {len(true)} duplicates, "
        f"{len(found - true)} false, {len(findings) - len(found)} other findings"
    )


def planted_swaps(split):
    readings = [each.readings[0] for each in examples((split, ["senior"]))]
    names = list(readings[0])
    shapes = np.array([[complex(*each[name]) for name in names] for each in readings])
    rng = np.random.default_rng(1)
    for size in (4, 10, 50):
        found = 0
        for _ in range(TRIALS):
            chosen = rng.choice(shapes, size, replace=False)
            a, b = sorted(rng.choice(len(names), 2, replace=False))
            chosen[0, [a, b]] = chosen[0, [b, a]]
            verdict = Norm.learnt(usual_shape(chosen), chosen).judge(chosen[0])
            found += verdict.swaps == [(a, b)]
        print(f"{split}, among {size} images: {found} of {TRIALS} swaps named")


duplicates()
for title, sources in {
    "ISBI test1, both readers": [("isbi/test1", READERS)],
    "ISBI, a reader for each split": [
        ("isbi/train", ["senior"]),
        ("isbi/test1", ["junior"]),
    ],
    "Aariz valid, both readers": [("aariz/valid", READERS)],
}.items():
    findings = [f.text for f in check_labels(examples(*sources))]
    print(title, *(text for text in findings if "same image" not in text), sep="\n  ")
planted_swaps("isbi/test1")
planted_swaps("aariz/valid")
