"""Make the docs' pictures from the sample. Run it under scripts/with-display."""

import time
from pathlib import Path

import napari
from qtpy.QtWidgets import QApplication

from napari_ceph.plugin import launch, reader


def wait(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.01)


def save(name):
    wait(2)
    picture = Path(__file__).parents[1] / "docs" / name
    viewer.screenshot(str(picture), canvas_only=False, flash=False)


viewer = napari.Viewer()
viewer.window.resize(1366, 768)
wait(1)
launch.populate(viewer, reader.read_sample(), detect=True)
while len(viewer.layers) < 2:
    wait(0.1)
save("detect.png")

review = viewer.window.dock_widgets["Label and review (napari-ceph)"]
review.parentWidget().raise_()
review.attempt(lambda: review.editor.go_to("Po"))
review.attempt(review.editor.accept)
review.attempt(lambda: review.editor.go_to("Ar"))
while review.landmarks.locator.place is None:
    wait(0.1)
save("review.png")
viewer.close()
