"""The forest engine on ISBI against the senior reader, and auxiliaries on Aariz."""

import argparse
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DATA, aariz, index
from landmarks import report, score, turned
from sklearn.ensemble import RandomForestClassifier

import napari_ceph as ceph
from napari_ceph.landmark_sets import isbi_names
from napari_ceph.landmarks import training
from napari_ceph.landmarks.forest import presets
from napari_ceph.landmarks.forest.haar import HaarMaps, flat_offsets
from napari_ceph.landmarks.geometry import transform
from napari_ceph.landmarks.refinement import Refinement
from napari_ceph.landmarks.shape import ShapeModel

# Table 1 of Ibragimov et al., in ISBI's order.
PAPER_MRE = [
    "0.95",
    "1.55",
    "1.85",
    "4.98",
    "2.63",
    "2.28",
    "1.27",
    "1.08",
    "0.95",
    "3.59",
    "1.27",
    "0.94",
    "0.95",
    "0.88",
    "1.27",
    "2.19",
    "1.15",
    "2.15",
    "2.62",
]
PAPER_SDR = [
    "96",
    "74",
    "70",
    "20",
    "54",
    "58",
    "75",
    "88",
    "92",
    "33",
    "84",
    "91",
    "92",
    "94",
    "85",
    "67",
    "83",
    "62",
    "64",
]


def senior(split):
    folder = DATA / "isbi" / split
    return ceph.find_labelled(folder / "images", [folder / "senior"], 0.1)


def trained(files, **choices):
    start = time.perf_counter()
    recipe = training.Recipe(engine="forest", **choices)
    data = training.prepare((file.load() for file in files), recipe)
    model = training.fit(data, recipe)
    with tempfile.TemporaryDirectory() as folder:
        ceph.save_model(model, path := Path(folder) / "forest.cephmodel")
        model, size = ceph.load_model(path), path.stat().st_size
    print(
        f"Trained in {time.perf_counter() - start:.0f} s and "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB; "
        f"the file has {size / 1e6:.0f} MB; {model.shape.constants}; "
        f"refinement {model.refinement and model.refinement.strength}"
    )
    return model, data


def stages(model, data):
    """The model cut off after each of the paper's stages."""
    shape, plain = model.shape, replace(model, refinement=None)
    unweighted = shape.constants.model_copy(update={"shape_weight": 0})
    complete = ~np.eye(len(shape.mean), dtype=bool)
    complete = ShapeModel.fit(
        shape.mean, data.aligned_shapes, complete, shape.constants
    )
    return {
        "appearance alone": replace(plain, shape=replace(shape, constants=unweighted)),
        "game, complete graph": replace(plain, shape=complete),
        "game, sparse graph": plain,
        "refinement": replace(
            model, refinement=model.refinement or refinement(model, data)
        ),
    }


def refinement(model, data):
    errors = []
    for subject in data.held_out:
        found = model.detect(ceph.Cephalogram(subject.pixels), force=True).landmarks
        points = np.array([complex(*found[name].xy) for name in data.names])
        errors.append(
            abs(points - subject.points(data.names)) / data.pose(subject).size
        )
    return Refinement.fit(data.aligned_shapes, np.array(errors), 0, lambda done: None)


def dense_seconds(model, data):
    """`predict_proba` on every cell's features, for one of the paper's forests."""
    plan, stage = model.engine.plan, presets.paper(None, 0.15).stages[0]
    offsets, rng = flat_offsets(stage.features, plan.side), np.random.default_rng(0)
    axis = np.arange(plan.margin, plan.side - plan.margin)
    cells = (axis + 1j * axis[:, None]).ravel()
    rows, hits = [], []
    for subject in data.fitted[:60]:
        view = plan.view(data.pose(subject))
        haar = HaarMaps.of(*view.render(subject.pixels), plan.sizes)
        at = transform(np.linalg.inv(view.cells(2).matrix), subject.points(["S"]))
        near = np.round(at + rng.normal(0, 4, (60, 2)) @ [1, 1j])
        rows.append(haar.values.take(haar.starts(near)[:, None] + offsets))
        hits.append(abs(near - at) < 2.5)
    forest = RandomForestClassifier(40, max_depth=10, n_jobs=-1)
    forest.fit(np.vstack(rows), np.hstack(hits))
    start = time.perf_counter()
    starts = np.array_split(haar.starts(cells), 40)
    matrix = np.vstack([haar.values.take(s[:, None] + offsets) for s in starts])
    matrix = matrix.astype(np.float32)
    for _ in model.names:
        forest.predict_proba(matrix)
    return time.perf_counter() - start


def on_isbi(preset, out):
    model, data = trained(senior("train"), preset=preset)
    if out:
        ceph.save_model(model, out)
    variants = {"as trained": model} | stages(model, data)
    pairs, seconds, matches = {name: [] for name in variants}, [], []
    for file in senior("test1"):
        start = time.perf_counter()
        look = model.look(ceph.read_image(file.image.path), force=True)
        matches.append(look.match)
        model.solve(look)
        seconds.append(time.perf_counter() - start)
        truth = file.load().truth
        for name, variant in variants.items():
            pairs[name].append((variant.solve(look), truth))
    print(f"File to points: {np.median(seconds):.2f} s, at worst {max(seconds):.2f} s")
    least = model.typical.recognised_from
    print(
        f"The worst matches are {np.sort(matches)[:3].round(2)}; {least:.2f} is needed"
    )
    for name, own in pairs.items():
        report(name, ceph.evaluate(own).errors)
    evaluation = ceph.evaluate(pairs["as trained"])
    repeats = {f"{row['id']}.jpg" for row in index("isbi") if row["duplicate_of"]}
    report("without repeats", [e for e in evaluation.errors if e.image not in repeats])
    for name, mre, sdr in zip(isbi_names(), PAPER_MRE, PAPER_SDR, strict=True):
        ours = evaluation.by_landmark[name]
        print(f"| {name} | {mre} | {sdr} | {ours.mre_mm:.2f} | {ours.sdr['2']:.0f} |")
    rng = np.random.default_rng(0)
    some = [file.load() for file in senior("test1")[::5]]
    for name, examples in (
        ("30 upright", some),
        ("30 turned", [turned(e, rng) for e in some]),
    ):
        found = ((model.detect(e.image, force=True), e.truth) for e in examples)
        report(name, ceph.evaluate(found).errors)
    if preset == "paper":
        print(f"Dense matrix and predict_proba: {dense_seconds(model, data):.1f} s")


def on_aariz(preset):
    """One model with the ten extra landmarks as auxiliaries, and one without them."""
    extra = [name for name in ceph.load_model().names if name not in isbi_names()]
    for role in ("without", "auxiliary"):
        model, _ = trained(aariz("train")[::2], preset=preset, **{role: extra})
        score(model, (file.load() for file in aariz("valid")), role)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_set", choices=["isbi", "aariz"])
    parser.add_argument("preset", choices=["default", "paper"])
    parser.add_argument("--out", type=Path, help="keep the ISBI model")
    options = parser.parse_args()
    if options.data_set == "isbi":
        on_isbi(options.preset, options.out)
    else:
        on_aariz(options.preset)
