"""Time label files through the API, the command line and napari, few and many.

Run it under scripts/with-display. `--api` skips the command line and napari.
"""

import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from timing import command

from napari_ceph.io.conversion import write_labels
from napari_ceph.io.folders import find_images
from napari_ceph.io.label_set import LabelSet
from napari_ceph.landmark_sets import aariz_names, typical_place
from napari_ceph.tracing import ImageInfo, Landmark, Scale, Tracing

PLACES = {name: typical_place(name) for name in aariz_names()}
LANDMARKS = {
    name: Landmark.placed(name, (700.25 + 9 * x, 900.5 + 9 * y))
    for name, (x, y) in PLACES.items()
}
SCALE = Scale(mm_per_pixel=0.1089, source="ruler")


@contextmanager
def timed(what):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what:48} {wall:6.2f} s ({cpu:.2f} s of this process's CPU)", flush=True)


def study(folder, count):
    folder.mkdir(parents=True)
    Image.new("L", (1935, 2400)).save(folder / "0.png")
    for number in range(1, count):
        shutil.copyfile(folder / "0.png", folder / f"{number}.png")
    infos = (ImageInfo(name=f"{n}.png", width=1935, height=2400) for n in range(count))
    return [Tracing(image=info, scale=SCALE, landmarks=LANDMARKS) for info in infos]


def api(root, count):
    tracings = study(root / "images", count)
    for to in ("csv", "coco", "tps", "aariz"):
        with timed(f"API, {count} images: write {to}"):
            write_labels(tracings, root / to, to)
        with timed(f"API, {count} images: list, pair and read {to}"):
            images = find_images(root / "images")
            reader = LabelSet(images, root / to)
            assert all(len(reader.tracing(each).landmarks) == 29 for each in images)


def convert(root, count):
    arguments = [root / "images", "--labels", root / "coco", "--out", root / "out.csv"]
    with timed(f"Command, {count} images: COCO to CSV"):
        command("convert", *arguments, "--to", "csv")


def widget(roots):
    import napari

    from napari_ceph.plugin.widgets.import_table import ImportTableWidget

    viewer = napari.Viewer()
    importer = ImportTableWidget(viewer)
    viewer.window.add_dock_widget(importer)
    for count, root in roots.items():
        viewer.open(root / "images" / "0.png", plugin="napari-ceph")
        with timed(f"Widget, file of {count} images: choose and preview"):
            importer.file.choose(root / "csv" / "landmarks.csv")
        with timed(f"Widget, file of {count} images: import"):
            importer.button.click()
        viewer.layers.clear()
    viewer.close()


with tempfile.TemporaryDirectory() as scratch:
    roots = {count: Path(scratch, str(count)) for count in (1, 500, 5000)}
    for count, root in roots.items():
        api(root, count)
        if "--api" not in sys.argv:
            convert(root, count)
    if "--api" not in sys.argv:
        widget(roots)
