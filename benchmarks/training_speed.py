"""How long the checks and a cancellation take. Run it under scripts/with-display."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import napari
from common import DATA, READERS
from qtpy.QtWidgets import QApplication

import napari_ceph as ceph
from napari_ceph.landmarks.label_checks.inspection import check_labels
from napari_ceph.plugin.settings import SETTINGS_VARIABLE

SPLIT = DATA / "isbi" / "train"


def wait(until):
    """Also gives the longest time for which the window did not respond."""
    longest = 0
    while not until():
        start = time.perf_counter()
        QApplication.processEvents()
        time.sleep(0.002)
        longest = max(longest, time.perf_counter() - start)
    return longest


def timed(title, work):
    start = time.perf_counter()
    work()
    print(f"{title:42} {time.perf_counter() - start:6.2f} s")


def press(widget, button):
    button.click()
    wait(lambda: not widget.busy)


def measure(folder, count):
    for part in ("images", *READERS):
        (folder / part).mkdir()
        for path in sorted((SPLIT / part).iterdir())[:count]:
            shutil.copy(path, folder / part)
    images, labels = folder / "images", [folder / reader for reader in READERS]
    examples = (file.load() for file in ceph.find_labelled(images, labels))
    timed(f"Check {count} images, Python", lambda: check_labels(examples))

    command = [Path(sys.executable).with_name("napari-ceph"), "train", images]
    command += [*(f"--labels={each}" for each in labels), "--check"]
    command += ["--out", folder / "model.cephmodel"]
    timed(
        f"Check {count} images, command",
        lambda: subprocess.run(command, check=True, capture_output=True),
    )

    viewer = napari.Viewer()
    widget = viewer.window.add_plugin_dock_widget("napari-ceph", "Train model")[1]
    widget.options.folder.choose(folder)
    for each in labels:
        widget.labels.sources.add_folder(images, each)
    timed(f"Check {count} images, widget", lambda: press(widget, widget.check_button))
    widget.train_button.click()
    wait(lambda: widget.result.curve.losses or not widget.busy)
    pause = wait(lambda: len(widget.result.curve.losses) > 10 or not widget.busy)
    print(f"{'Longest pause of the window in training':42} {pause:6.2f} s")
    timed("Cancel", lambda: press(widget, widget.cancel_button))
    viewer.close()


for images in (10, 150):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[SETTINGS_VARIABLE] = str(Path(scratch, "settings.ini"))
        measure(Path(scratch), images)
