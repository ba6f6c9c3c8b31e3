import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import kite, misses, texture
from sklearn.ensemble import RandomForestClassifier

import napari_ceph as ceph
from napari_ceph.io.labels import Example
from napari_ceph.landmarks.forest import presets
from napari_ceph.landmarks.forest.haar import TYPES, HaarMaps, flat_offsets
from napari_ceph.landmarks.geometry import Pose
from napari_ceph.landmarks.maps import Maps, softmax
from napari_ceph.landmarks.refinement import Refinement, supporters
from napari_ceph.trees import Forest


def kites(count):
    """Every third one lacks a landmark."""
    for seed in range(count):
        pixels, points = kite(seed)
        if seed % 3 == 2:
            del points["foot"]
        yield Example(ceph.Cephalogram(pixels), [points])


def haar_of(pixels, sizes):
    return HaarMaps.of(pixels.astype(np.float32), np.ones(pixels.shape, bool), sizes)


def test_it_finds_other_landmarks_in_images_that_are_not_heads(tmp_path):
    path = tmp_path / "kites.cephmodel"
    ceph.save_model(ceph.train(kites(7), engine="forest"), path)
    model = ceph.load_model(path)
    for seed in (100, 101, 102):
        pixels, points = kite(seed)
        assert misses(model.detect(ceph.Cephalogram(pixels)), points).max() < 2

    pinned = model.detect(ceph.Cephalogram(pixels), pinned={"top": (120, 60)})
    assert pinned.landmarks["top"].xy == (120, 60)
    assert pinned.landmarks["nose"].radius_px > 0
    grain = np.random.default_rng(0).integers(256, size=(260, 260), dtype=np.uint8)
    for noise in (grain, texture(5, (260, 260))):
        with pytest.raises(ceph.CephError, match="does not look like"):
            model.detect(ceph.Cephalogram(noise))
    with pytest.raises(ceph.CephError, match="blank"):
        model.detect(ceph.Cephalogram(np.zeros((260, 260), np.uint8)))
    with pytest.raises(ceph.CephError, match="is a forest"):
        ceph.train(kites(3), base=model)


def test_the_papers_preset_keeps_auxiliary_landmarks_out_of_results(tmp_path):
    trained = ceph.train(kites(5), engine="forest", preset="paper", auxiliary=["top"])
    ceph.save_model(trained, tmp_path / "paper.cephmodel")
    model = ceph.load_model(tmp_path / "paper.cephmodel")
    pixels, points = kite(100)
    del points["top"]
    tracing = model.detect(ceph.Cephalogram(pixels))
    assert tracing == trained.detect(ceph.Cephalogram(pixels))
    assert misses(tracing, points).max() < 2
    assert model.refinement is not None
    assert model.shape.graph[:, model.players.index("top")].any()
    assert len(model.engine.features[0]) == 5 * 3 * 121
    assert len(model.engine.forests[0][0].roots) == 40


def test_training_a_forest_imports_no_pytorch():
    code = (
        "import sys, napari_ceph.landmarks.training,"
        " napari_ceph.landmarks.forest.training; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_fast_path_gives_scikit_learns_probabilities():
    plan = (preset := presets.paper(None, 0.15)).plan
    features = preset.stages[0].features
    haar = haar_of(texture(0, (80, 80)), plan.sizes)
    rows, columns = (each.ravel() + 5 for each in np.indices((30, 30)))
    maps, down, across = features.T
    dense = haar.values[maps, rows[:, None] + down, columns[:, None] + across]
    is_bright = texture(0, (80, 80))[2 * rows, 2 * columns] > 140
    fitted = RandomForestClassifier(40, max_depth=10, random_state=0)
    fitted.fit(dense[::2], is_bright[::2])

    forest = Forest.of(fitted.estimators_, np.int8).reading(flat_offsets(features, 40))
    leaves = forest.leaves(haar.values, haar.starts(columns + 1j * rows))
    fast = forest.value[leaves].mean(axis=0)
    assert np.allclose(fast, fitted.predict_proba(dense), atol=1e-6)


@pytest.mark.parametrize("size", [4, 8, 16])
def test_each_haar_type_answers_its_own_pattern(size):
    quarters = {"flat": [1, 1, 1, 1], "edge": [-1, -1, 1, 1], "line": [-1, 1, 1, -1]}
    for kind, (across, down) in enumerate(TYPES[:5]):
        pixels = np.zeros((64, 64))
        pattern = np.outer(quarters[down], quarters[across])
        square = slice(33 - size // 2, 33 + size // 2)
        pixels[square, square] = np.kron(pattern, np.ones((size // 4,) * 2))
        responses = haar_of(pixels, [size]).values[:, 16, 16]
        assert list(np.flatnonzero(responses)) == [kind]


def test_refinement_goes_from_sure_landmarks_to_doubtful_ones():
    rng = np.random.default_rng(0)
    mean = 0.4 * np.exp(2j * np.pi * np.arange(7) / 7)
    shapes = mean + rng.normal(0, 0.003, (30, 7, 2)) @ [1, 1j]
    errors = np.array([[9, 1, 2, 3, 4, 5, 6]]) / 1000
    refinement = Refinement.fit(shapes, errors, 0, lambda done: None)
    assert list(supporters(refinement.order, 2)) == [1, 3, 4, 5]
    assert list(supporters(refinement.order, 0)) == [1, 2, 3, 4, 5, 6]

    # The first landmark's map is broad, and off by four cells.
    pose, axis = Pose(100, 60 + 60j), np.arange(120)
    truth = pose.apply(mean)
    found = truth + np.eye(7)[0] * 4
    gaps = np.abs(axis + 1j * axis[:, None] - found[:, None, None])
    logs = -0.5 * (gaps / np.array([4, 1, 1, 1, 1, 1, 1])[:, None, None]) ** 2
    maps = Maps(softmax(logs.astype(np.float32), (1, 2)), Pose(1, 0))
    assert abs(refinement.refine(maps, found, pose, ()) - truth).max() < 2
    assert refinement.refine(maps, found, pose, [0])[0] == found[0]


def test_a_forest_whose_branches_lead_nowhere_is_refused():
    fitted = RandomForestClassifier(1, bootstrap=False).fit([[0], [1]], [0, 1])
    forest = Forest.of(fitted.estimators_)
    broken = replace(forest, left=forest.left + 9)
    with pytest.raises(ValueError, match="branches"):
        Forest.from_arrays(broken.arrays("a"), "a")
