import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from helpers import kite, write_aariz
from napari.components import ViewerModel
from napari.layers import Layer
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QWidget
from traced_kites import write_traced_kite

import napari_ceph as ceph
from napari_ceph.errors import CephError
from napari_ceph.landmarks import training
from napari_ceph.landmarks.recipe import Step
from napari_ceph.plugin import layers, reader
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.train import work
from napari_ceph.plugin.widgets.train.pairing import likely_image
from napari_ceph.plugin.widgets.train.widget import NO_LABELS, TrainWidget

NAMES = list(kite(0)[1])


class Bench:
    """The widget on a viewer without a canvas, which takes no time to open."""

    def __init__(self, qtbot, folder):
        self.qtbot, self.viewer = qtbot, ViewerModel()
        self.images, self.models = folder / "images", folder / "models"
        self.widget = TrainWidget(self.viewer)
        self.widget.options.folder.choose(self.models)
        self.sources = self.widget.labels.sources
        qtbot.addWidget(self.widget)
        self.widget.show()

    def open(self, tracing_file):
        content = reader.read(str(tracing_file))
        return [self.viewer.add_layer(Layer.create(*each)) for each in content]

    def add_kite(self, seed, scale=(1, 1), **options):
        pixels, points = kite(seed)
        image = self.viewer.add_image(pixels, name=f"kite {seed}", scale=scale)
        data = np.array(list(points.values()))[:, ::-1]
        return image, self.viewer.add_points(options.pop("data", data), **options)

    def add_folder(self, **replaced):
        files = [write_traced_kite(self.images, seed) for seed in range(1, 4)]
        self.sources.add_folder(self.images)
        return [write_traced_kite(self.images, 0, **replaced), *files]

    def click(self, button):
        self.qtbot.waitUntil(button.isEnabled, timeout=10_000)
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def run(self, button):
        self.click(button)
        self.wait()

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.widget.busy, timeout=300_000)

    def check(self):
        self.run(self.widget.check_button)
        return self.widget.labels.findings.toPlainText()

    def learnt(self):
        """The points of each image, as training would get them."""
        data = work.check(self.widget._request(), lambda step: None).data
        subjects = sorted([*data.fitted, *data.held_out], key=lambda each: each.label)
        return [{n: (z.real, z.imag) for n, z in s.labelled.items()} for s in subjects]

    @property
    def status(self):
        return self.widget.status.text().replace("\u200b", "")


@pytest.fixture
def bench(qtbot, tmp_path):
    return Bench(qtbot, tmp_path)


@pytest.fixture
def endless(monkeypatch):
    """A run that only a cancellation ends."""

    def fit(data, recipe, checkpoints, progress):
        progress(Step("Training another network", 10**6, 10**6, 9))
        for done in range(1, 10**5):
            progress(Step("Training", done, 10**5, 1 / done))
            time.sleep(0.005)

    monkeypatch.setattr(training, "fit", fit)


def assert_kites(learnt, names=NAMES):
    for seed, points in enumerate(learnt):
        assert list(points) == names
        assert np.allclose(list(points.values()), list(kite(seed)[1].values()))


def test_training_changes_no_point_or_scale_and_one_click_uses_the_model(bench):
    files = bench.add_folder()
    image, points = bench.open(files[0])
    plain = bench.add_kite(4, features={"name": NAMES})[1]
    bench.models.mkdir()
    (bench.models / "my-model.cephmodel").write_bytes(b"earlier")

    def state():
        layers = [(e.data.tolist(), e.scale.tolist()) for e in (image, points, plain)]
        written = {path: path.read_bytes() for path in bench.images.iterdir()}
        return layers, points.features.to_csv(), written

    before, widget = state(), bench.widget
    widget.options.engine.setCurrentIndex(widget.options.engine.findData("forest"))
    widget.options.pixel.setValue(3)
    assert not widget.result.use.isEnabled()
    bench.run(widget.train_button)
    assert "Found 5 labelled images" in widget.labels.findings.toPlainText()
    assert "the new model is off by" in widget.result.verdict.text()
    assert widget.result.errors.topLevelItemCount() == 1 + len(NAMES)

    bench.click(widget.result.use)
    path = TracingKeeper.of(bench.viewer).model_path
    assert path == bench.models / "my-model-2.cephmodel"
    assert ceph.load_model(path).names == NAMES
    assert (bench.models / "my-model.cephmodel").read_bytes() == b"earlier"
    bench.qtbot.wait(50)
    assert state() == before


def test_plain_layers_are_named_by_a_feature_and_read_where_they_are_seen(bench):
    assert bench.widget.train_button.toolTip() == bench.status == NO_LABELS
    bench.add_kite(0, features={"Label": NAMES})
    bench.add_kite(1, (0.1, 0.1), features={"what": NAMES})  # Pixels, from a script.
    clicked = np.array(list(kite(2)[1].values()))[:, ::-1] * 0.1
    last = bench.add_kite(2, (0.1, 0.1), data=clicked, features={"name": NAMES})[1]
    assert_kites(bench.learnt())
    image = bench.viewer.layers[-2]  # As when a review goes on to the next image.
    last.metadata[layers.LIES_ON] = layers.cephalogram_of(image)
    last.data = clicked * 10
    bench.viewer.layers.remove(image)
    last.name = image.name
    assert_kites(bench.learnt())
    last.features = {"name": ["top", "top", "foot", "=back"]}
    bench.check()
    assert "several of its points are named top" in bench.status


def test_unnamed_points_are_taken_in_order_unless_one_is_lacking(bench):
    for seed in range(3):
        bench.add_kite(seed)
    assert_kites(bench.learnt(), ["P1", "P2", "P3", "P4"])
    bench.widget.options.order.setText("tip, u;v ,sella")
    assert_kites(bench.learnt(), ["tip", "u", "v", "S"])
    short = bench.add_kite(3, name="short")[1]
    short.data = short.data[1:]
    assert "short: it has 3 unnamed points for 4 names" in bench.check()
    assert "cannot start" in bench.status
    bench.sources.topLevelItem(3).setCheckState(0, Qt.CheckState.Unchecked)
    assert "Nothing seems wrong" in bench.check()


def test_a_layer_whose_image_is_unclear_waits_for_a_choice(bench):
    viewer = bench.viewer
    images = [viewer.add_image(kite(n)[0], name=f"{n}.png") for n in range(3)]
    data = [np.array(list(kite(n)[1].values()))[:, ::-1] for n in range(3)]
    points = [viewer.add_points(data[n], name="Points") for n in (2, 1)]
    points.append(viewer.add_points(data[0], name="0 labels"))
    stack = list(viewer.layers)
    assert [likely_image(each, stack) for each in points] == [None, None, images[0]]
    bench.check()
    assert bench.status.startswith("Points: choose the image")
    for row, index in ((0, 2), (1, 1)):
        chooser = bench.sources.itemWidget(bench.sources.topLevelItem(row), 1)
        chooser.setCurrentIndex(index)
    images[2].name = "9 renamed"
    assert_kites(bench.learnt(), ["P1", "P2", "P3", "P4"])


def test_only_a_persons_points_count_and_readers_are_averaged(bench, tmp_path):
    detected = ceph.Landmark(name="top", x=5, y=5, source="detected")
    bench.open(bench.add_folder(top=detected)[0])
    assert "Left out as only detected: 1 point on kite 0.png" in bench.check()
    assert "top" not in bench.learnt()[0]
    second = {name: xy + 2 for name, xy in kite(1)[1].items()}
    write_aariz(tmp_path / "second" / "kite 1.json", second)
    bench.sources.add_folder(bench.images, tmp_path / "second")
    assert np.allclose(bench.learnt()[1]["top"], second["top"] - 1)


def test_an_edit_on_screen_counts_in_place_of_its_file(bench):
    points = bench.open(bench.add_folder()[0])[1]
    points.data[0] += 4
    assert np.allclose(bench.learnt()[0]["top"], kite(0)[1]["top"] + 4)


def test_a_doubt_is_shown_first_and_cancel_changes_nothing(bench, endless):
    places, widget = kite(0)[1], bench.widget
    bench.add_folder(
        top=ceph.Landmark.placed("top", places["nose"]),
        nose=ceph.Landmark.placed("nose", places["top"]),
    )
    bench.run(widget.train_button)
    assert "seem swapped on kite 0.png" in widget.labels.findings.toPlainText()
    assert widget.train_button.text() == "Train anyway"
    bench.click(widget.train_button)
    bench.qtbot.waitUntil(lambda: "left" in bench.status, timeout=60_000)
    assert widget.result.curve.isVisible()
    assert widget.result.curve.losses[2] == 0.5
    assert 10**6 not in widget.result.curve.losses
    bench.run(widget.cancel_button)
    assert bench.status.startswith("Cancelled")
    assert widget.train_button.isEnabled()
    assert not list(bench.models.iterdir())


def test_closing_the_dock_ends_the_run(bench, endless):
    dock = QWidget()
    bench.widget.setParent(dock)
    bench.add_folder()
    bench.widget.train_button.click()
    bench.qtbot.waitUntil(lambda: "Training" in bench.status, timeout=60_000)
    bench.widget.setParent(None)
    bench.wait()
    assert "training" not in [thread.name for thread in threading.enumerate()]


def test_python_exits_in_mid_training():
    script = (
        "from napari_ceph.plugin.widgets.train.job import Job\n"
        "def work(progress):\n"
        "    while True: progress(None)\n"
        "Job(work)"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0


def test_a_failure_is_told_and_an_unsaved_model_can_go_elsewhere(
    bench, monkeypatch, model, tmp_path
):
    def fail(*arguments):
        raise CephError("The download failed.")

    def lose_the_folder(*arguments):
        bench.models.rmdir()
        bench.models.touch()
        return model

    bench.add_folder()
    monkeypatch.setattr(training, "fit", fail)
    bench.run(bench.widget.train_button)
    assert bench.status == "The download failed."
    monkeypatch.setattr(training, "fit", lose_the_folder)
    bench.run(bench.widget.train_button)
    assert bench.status.startswith("Not saved.")
    assert not bench.widget.result.use.isEnabled()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    bench.click(bench.widget.result.save)
    assert ceph.load_model(tmp_path / "my-model.cephmodel").names == model.names


def test_without_pytorch_it_offers_the_forest(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "can_train_network", lambda: False)
    widget = Bench(qtbot, tmp_path).widget
    assert widget.options.recipe.engine == "forest"
    assert not widget.options.engine.model().item(0).isEnabled()
    assert widget.engine_note.isVisible()
    assert '"train" extra' in widget.engine_note.text()
