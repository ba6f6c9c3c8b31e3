"""Label and review: solving again, the next image, a large folder, and memory.

Run it under scripts/with-display. Memory is watched over 60 images, or as many as the
argument says: 500 take about five minutes.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import napari
import psutil
from common import DATA
from qtpy.QtWidgets import QApplication

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.pipeline import retrace
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.settings import SETTINGS_VARIABLE
from napari_ceph.review import edits

SOURCES = {
    "Aariz": sorted((DATA / "aariz/valid/images").iterdir())[:10],
    "ISBI": sorted((DATA / "isbi/train/images").iterdir())[:10],
}
LARGE_FOLDER = 5000


def wait(until, at_least=0.0):
    end = time.monotonic() + at_least
    while time.monotonic() < end or not until():
        QApplication.processEvents()
        time.sleep(0.002)


def rest():
    """As long as the work ahead takes. A person looks at an image for longer."""
    wait(lambda: keeper.jobs.idle, at_least=0.15)
    wait(keeper.jobs.executor.submit(int).done)


def timed(work):
    """Seconds until the layers and the file are changed, and until that is drawn."""
    start = time.perf_counter()
    work()
    done = time.perf_counter()
    QApplication.processEvents()
    return done - start, time.perf_counter() - start


def report(name, times):
    done, drawn = (1000 * statistics.median(each) for each in zip(*times, strict=True))
    print(f"{name:44} {done:6.0f} ms   drawn {drawn:6.0f} ms", flush=True)


def folder_of(name, sources, count, traced=False):
    """Links to a few images, so that a large folder needs little disk."""
    folder, originals = scratch / name, scratch / f"{name} originals"
    folder.mkdir(), originals.mkdir()
    copies = [Path(shutil.copyfile(each, originals / each.name)) for each in sources]
    for image in copies if traced else ():
        ceph.write_tracing(ceph.trace(image), tracing_path(image))
    for number in range(count):
        source = copies[number % len(copies)]
        link = folder / f"{number:04}{source.suffix}"
        link.hardlink_to(source)
        if traced:
            tracing_path(link).hardlink_to(tracing_path(source))
    return folder


def press(command):
    return lambda: widget.attempt(widget.commands[command].run)


def time_edits_and_moves(name, sources):
    widget.open_folder(folder_of(name, sources, len(sources)))
    solves, nudges, moves = [], [], []
    for _ in sources[1:]:
        rest()
        widget.editor.go_to("S")
        rest()
        record = widget.editor.record
        pinned, seen = edits.nudged(record.tracing, "S", 9, 9), record.detection
        start = time.perf_counter()
        retrace(seen.model, seen.appearance, pinned)
        solves.append((time.perf_counter() - start,) * 2)
        nudges.append(timed(lambda: widget.editor.nudge(9, 9)))
        rest()
        moves.append(timed(press("next image")))
    report(f"{name}: solve again", solves)
    report(f"{name}: edit, solve, save and show", nudges)
    report(f"{name}: next image, with its points", moves)


def time_large_folders():
    for name, traced in (("new", False), ("traced", True)):
        folder = folder_of(name, SOURCES["Aariz"][:2], LARGE_FOLDER, traced)
        rest()
        start = time.perf_counter()
        opening = timed(lambda folder=folder: widget.open_folder(folder))
        report(f"open {LARGE_FOLDER} {name} images", [opening])
        wait(lambda: not widget.browser.reading)
        print(f"  every state is listed after {time.perf_counter() - start:.1f} s")


def watch_memory(count):
    """Each image is detected, edited and saved."""
    widget.open_folder(folder_of("memory", SOURCES["Aariz"], count + 1))
    for number in range(1, count + 1):
        wait(lambda: keeper.jobs.idle)
        widget.editor.go_to("S")
        widget.editor.nudge(1, 1)
        press("next image")()
        if number % max(count // 10, 1) == 0:
            megabytes = psutil.Process().memory_info().rss / 1e6
            print(f"memory after {number:3} images {megabytes:6.0f} MB", flush=True)


with tempfile.TemporaryDirectory() as temporary:
    scratch = Path(temporary)
    os.environ[SETTINGS_VARIABLE] = str(scratch / "settings.ini")
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    widget = viewer.window.add_plugin_dock_widget("napari-ceph", "Label and review")[1]
    keeper = TracingKeeper.of(viewer)
    for name, sources in SOURCES.items():
        time_edits_and_moves(name, sources)
    time_large_folders()
    watch_memory(int(sys.argv[1]) if sys.argv[1:] else 60)
    viewer.close()
