import threading

import cv2
import numpy as np
import pytest
from napari.components import ViewerModel
from PIL import Image
from qtpy.QtCore import Qt

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.review.widget import ReviewWidget

# Two patients' files share a name, and two files share a stem.
NAMES = ("P1/ceph.png", "P2/ceph.png", "a.bmp", "a.png")
PATIENCE = 120_000


@pytest.fixture(scope="session")
def heads(sample):
    """Images that no fingerprint confuses, as their sizes differ."""
    small = cv2.resize(
        sample.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
    )
    return [np.ascontiguousarray(small[4 * i :, 8 * i :]) for i in range(len(NAMES))]


@pytest.fixture
def root(tmp_path, heads):
    for name, pixels in zip(NAMES, heads, strict=True):
        path = tmp_path / "images" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path, compress_level=0)
    return tmp_path / "images"


@pytest.fixture
def gate(monkeypatch):
    """Detection waits while this is clear."""
    gate, look = threading.Event(), ceph.Model.look

    def waiting(model, image, **options):
        gate.wait(PATIENCE / 1000)
        return look(model, image, **options)

    gate.set()
    monkeypatch.setattr(ceph.Model, "look", waiting)
    yield gate
    gate.set()


class Desk:
    """The widget on a viewer, and what a test wants to know of them."""

    def __init__(self, viewer, qtbot):
        self.viewer, self.qtbot = viewer, qtbot
        self.keeper = TracingKeeper.of(viewer)
        self.widget = ReviewWidget(viewer)

    def wait(self, until=lambda: True):
        self.qtbot.waitUntil(
            lambda: self.keeper.jobs.idle and until(), timeout=PATIENCE
        )
        self.widget.refresh()

    def open(self, root):
        self.widget.open_folder(root)
        self.wait()
        return self

    def click_row(self, table, index):
        cell = table.model().index(index, 0)
        table.scrollTo(cell)
        middle = table.visualRect(cell).center()
        self.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=middle)

    def show(self, name):
        names = [entry.name for entry in self.widget.browser.entries]
        self.click_row(self.widget.images.table, names.index(name))
        self.wait()

    def pick(self, landmark):
        index = self.widget.editor.names.index(landmark)
        self.click_row(self.widget.landmarks.table, index)

    def world(self, name):
        return self.points.data_to_world(self.on_layer[name][::-1])

    @property
    def record(self):
        return self.widget.editor.record

    @property
    def points(self):
        return self.widget.editor.points

    @property
    def on_layer(self):
        rows = zip(self.points.features["name"], self.points.data, strict=True)
        return {name: (x, y) for name, (y, x) in rows}

    @property
    def stored(self):
        """The file that the open image should have, found without the record."""
        image = self.widget.browser.current.image
        path = tracing_path((self.keeper.folder or self.keeper.root) / image.name)
        return ceph.read_tracing(path)

    @property
    def states(self):
        return {entry.name: entry.state for entry in self.widget.browser.entries}

    @property
    def said(self):
        self.widget.refresh()
        trouble = self.widget.trouble
        text = self.widget.status.text() + trouble.message.text() * (
            not trouble.isHidden()
        )
        return text.replace("\u200b", "")

    def assert_all_agree(self):
        tracing = self.record.tracing
        assert self.on_layer == {n: e.xy for n, e in tracing.landmarks.items() if e.xy}
        assert self.stored.landmarks == tracing.landmarks
        assert self.stored.reviewed == tracing.reviewed == (not self.points.editable)
        assert self.widget.browser.layer.data.shape[1] == self.stored.image.width


@pytest.fixture
def make_desk(qtbot):
    return lambda viewer: Desk(viewer, qtbot)


@pytest.fixture
def desk(viewer, make_desk):
    desk = make_desk(viewer)
    viewer.window.add_dock_widget(desk.widget)
    return desk


@pytest.fixture
def bare_desk(make_desk, qtbot):
    """The same on a viewer without a canvas, which draws nothing and so is quick."""
    desk = make_desk(ViewerModel())
    qtbot.addWidget(desk.widget)
    desk.widget.resize(400, 700)
    desk.widget.show()
    return desk
