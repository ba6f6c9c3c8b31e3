import cmath

import numpy as np
import pytest
from helpers import kite, misses, points_of

import napari_ceph as ceph
from napari_ceph.io.labels import Example
from napari_ceph.landmarks.geometry import Pose
from napari_ceph.landmarks.network import fovea
from napari_ceph.landmarks.network.engine import NetworkEngine
from napari_ceph.landmarks.network.training import augmentation, weights
from napari_ceph.landmarks.network.training.architecture import (
    FoveaNetwork,
    HeatmapNetwork,
)
from napari_ceph.landmarks.network.training.fovea_lessons import FoveaLessons
from napari_ceph.landmarks.training import Recipe, prepare
from napari_ceph.landmarks.tuning import tune


def example(seed):
    pixels, points = kite(seed)
    return Example(ceph.Cephalogram(pixels), [points])


def test_weights_pass_through_training_and_back_unchanged(model, sample):
    names = ["new", *reversed(model.names)]
    first, second = (
        weights.to_onnx(weights.from_onnx(kind, content, model.names, names))
        for kind, content in [
            (HeatmapNetwork, model.engine.first),
            (FoveaNetwork, model.engine.second),
        ]
    )
    pose, seen = Pose(730, 560 + 740j), []
    for engine in (model.engine, NetworkEngine(first, second)):
        maps = engine.close_up(sample.pixels, pose)
        seen.append((maps.likelihood, engine.second_look(sample.pixels, pose, maps)))
    (maps_before, before), (maps_after, after) = seen
    assert np.allclose(maps_after[:0:-1], maps_before, atol=1e-5)
    assert np.allclose(after.points[:0:-1], before.points, atol=0.01)


@pytest.mark.parametrize("extent", [300, 1100, 1700])
def test_a_fovea_shows_a_point_where_its_lesson_says(extent):
    rows, columns = np.indices((1000, 1000))
    spot, width = 530.3 + 470.6j, extent / 250
    pixels = np.exp(-0.5 * (np.abs(columns + 1j * rows - spot) / width) ** 2)
    pose = Pose(cmath.rect(extent, 0.3), 500 + 500j)
    lessons = FoveaLessons([(pixels.astype(np.float32), np.array([spot]), pose)], 0)
    gaps = []
    for seed in range(15):
        image, offset = lessons.view(0, np.random.default_rng(seed))
        bright = np.maximum(image[0] - 0.6 * image[0].max(), 0)
        steps = fovea.to_steps(np.arange(fovea.SIDE) - (fovea.SIDE - 1) / 2)
        centre = np.array([bright.sum(0), bright.sum(1)]) @ steps / bright.sum()
        gaps.append(np.linalg.norm(centre - offset))
    assert np.median(gaps) < 0.3


def test_augmented_points_stay_on_their_pixels():
    rows, columns = np.indices((400, 400))
    spot = 230 + 170j
    pixels = np.exp(-(np.abs(columns + 1j * rows - spot) ** 2) / 18).astype(np.float32)
    gaps = []
    for seed in range(15):
        rng = np.random.default_rng(seed)
        image, points = augmentation.close_up(
            pixels, np.array([spot]), Pose(300, 200 + 200j), rng
        )
        rows, columns = np.nonzero(image[0] > 0.6 * image[0].max())
        gaps.append(abs(np.mean(columns + 1j * rows) - points[0]))
    assert np.median(gaps) < 0.4


def test_an_interrupted_run_resumes_to_the_same_model(tmp_path):
    def interrupt(step):
        if step.activity.startswith("Training") and step.done == step.total:
            raise KeyboardInterrupt

    examples = [example(seed) for seed in range(4)]
    for _network in range(2):
        with pytest.raises(KeyboardInterrupt):
            ceph.train(examples, steps=2, checkpoints=tmp_path, progress=interrupt)
    resumed = ceph.train(examples, steps=2, checkpoints=tmp_path, progress=interrupt)
    assert resumed.engine.members() == ceph.train(examples, steps=2).engine.members()
    assert not list(tmp_path.iterdir())


def test_it_learns_other_landmarks_in_images_that_are_not_heads():
    model = ceph.train(map(example, range(12)), steps=120)
    for seed in (100, 101, 102):
        pixels, points = kite(seed)
        assert misses(model.detect(ceph.Cephalogram(pixels)), points).max() < 4


def test_training_on_an_accepted_detection_does_not_shrink_the_radii(model, sample):
    def radii(each):
        return np.array([e.radius_px for e in each.detect(sample).landmarks.values()])

    examples = []
    for margin in (0, 300, 600):  # The margin makes it another image.
        image = ceph.Cephalogram(np.pad(sample.pixels, (0, margin), "edge"))
        examples.append(Example(image, [points_of(model.detect(image))]))
    data = prepare(examples, Recipe())
    assert len(data.held_out) == 1
    parts = tune(model.engine, data, Recipe(), lambda step: None)
    tuned = ceph.Model(model.card, model.engine, *parts)
    assert np.median(radii(tuned) / radii(model)) > 0.8
