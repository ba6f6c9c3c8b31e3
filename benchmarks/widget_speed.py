"""From each widget's button to its result. Run it under scripts/with-display."""

import os
import tempfile
import time
from pathlib import Path

import napari
from qtpy.QtWidgets import QApplication
from speed import FILES
from timing import report

from napari_ceph.plugin.settings import SETTINGS_VARIABLE


def press(widget):
    widget.button.click()
    while widget.busy:
        QApplication.processEvents()
        time.sleep(0.002)


def opened(viewer):
    for file in FILES[:10]:
        viewer.layers.clear()
        viewer.open(file, plugin="napari-ceph")
        QApplication.processEvents()
        yield


scratch = tempfile.TemporaryDirectory()
os.environ[SETTINGS_VARIABLE] = str(Path(scratch.name, "settings.ini"))
viewer = napari.Viewer()
for name in ("Detect landmarks", "Calibrate ruler"):
    widget = viewer.window.add_plugin_dock_widget("napari-ceph", name)[1]
    with tempfile.TemporaryDirectory() as out:
        widget.folder.choose(Path(out))
        report(name, press, (widget for _ in opened(viewer)))
viewer.close()
