"""Make the docs' pictures from the sample. Run it under scripts/with-display."""

import os
import tempfile
import time
from pathlib import Path

import napari
from qtpy.QtWidgets import QApplication, QDockWidget

from napari_ceph.plugin import docks, launch, reader
from napari_ceph.plugin.settings import SETTINGS_VARIABLE


def wait(seconds):
    """At least this long. A layout settles in turns of the event loop, not in time."""
    for _ in range(round(seconds / 0.01)):
        QApplication.processEvents()
        time.sleep(0.01)


def save(name):
    wait(2)
    picture = Path(__file__).parents[1] / "docs" / name
    viewer.screenshot(str(picture), canvas_only=False, flash=False)


scratch = tempfile.TemporaryDirectory()
os.environ[SETTINGS_VARIABLE] = str(Path(scratch.name, "settings.ini"))
viewer = napari.Viewer()
viewer.window.resize(1366, 768)
wait(1)
launch.populate(viewer, reader.read_sample(), detect=True)
while len(viewer.layers) < 2:
    wait(0.1)

# The README's picture gives the room of napari's own panels to the head.
window = docks.show_widget(viewer, docks.DETECT).window()
panels = [
    e for e in window.findChildren(QDockWidget) if e.objectName().startswith("layer")
]
for panel in panels:
    panel.hide()
docks.show_widget(viewer, docks.ANALYSE)
save("detect.png")
for panel in panels:
    panel.show()

review = docks.show_widget(viewer, docks.REVIEW)
review.attempt(lambda: review.editor.go_to("Po"))
review.attempt(review.editor.accept)
review.attempt(lambda: review.editor.go_to("Ar"))
while review.landmarks.locator.place is None:
    wait(0.1)
save("review.png")
viewer.close()
