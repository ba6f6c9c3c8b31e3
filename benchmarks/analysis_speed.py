"""The live update, a report and a large study. Run it under scripts/with-display."""

import os
import shutil
import tempfile
import time
from pathlib import Path

import napari
from qtpy.QtWidgets import QApplication
from speed import FILES
from timing import command, report

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path

STUDY = 5000


def make_study(image, tracing, folder):
    """Links to one image, each with its own tracing file, and two visits a patient."""
    rows = ["image,patient,visit,age,sex"]
    content = tracing_path(image).read_text(encoding="utf-8")
    for number in range(STUDY):
        path = folder / f"{number:04}.jpg"
        os.link(image, path)
        own = content.replace(image.name, path.name)
        # A scale of its own gives each tracing other values.
        size = repr(tracing.scale.mm_per_pixel)
        own = own.replace(size, repr(0.1 + number / STUDY / 100))
        tracing_path(path).write_text(own, encoding="utf-8")
        age, sex = 9 + number % 200 / 10, "fm"[number // 2 % 2]
        rows.append(f"{path.name},P{number // 2},T{number % 2},{age},{sex}")
    (folder / "study.csv").write_text("\n".join(rows), encoding="utf-8")


def reports(image, tracing):
    pdf = image.with_suffix(".pdf")
    ceph.report(image, tracing, pdf)
    report("report, all analyses", lambda _: ceph.report(image, tracing, pdf), range(5))
    report("report, cold command", lambda _: command("report", image), range(5))
    report("measure, cold command", lambda _: command("measure", image), range(3))


def studies(image, tracing):
    folder = image.parent / "study"
    folder.mkdir()
    make_study(image, tracing, folder)
    table = ("measure", folder, "--csv", folder / "out.csv")
    changes = ("--study", folder / "study.csv", "--changes", folder / "changes.csv")
    calls = {
        "all analyses": table,
        "Steiner": (*table, "--analysis", "steiner"),
        "all, with a study's changes": (*table, *changes),
    }
    for name, arguments in calls.items():
        report(f"measure {STUDY}, {name}", lambda each: command(*each), [arguments])
    report("ceph.measure, one tracing", ceph.measure, [tracing] * 10)
    report(f"ceph.measure, {STUDY} tracings", ceph.measure, [[tracing] * STUDY])


def live(image):
    viewer = napari.Viewer()
    widget = viewer.window.add_plugin_dock_widget("napari-ceph", "Analyse")[1]
    points = viewer.open(image, plugin="napari-ceph")[-1]
    nasion = list(points.features["name"]).index("N")

    def drags():
        for step in range(40):
            QApplication.processEvents()
            points.data[nasion] += 1 if step % 2 else -1
            yield

    widget.update_now()
    report("live update, Steiner", lambda _: widget.update_now(), drags())
    widget.measurements.table.selectRow(2)
    widget.update_now()
    report("the same, with a row selected", lambda _: widget.update_now(), drags())

    def save(path):
        widget.save(path)
        while widget.busy:
            QApplication.processEvents()
            time.sleep(0.01)

    report("report, from the widget", save, [image.with_suffix(".pdf")] * 3)
    viewer.close()


def main():
    with tempfile.TemporaryDirectory() as folder:
        image = Path(shutil.copyfile(FILES[0], Path(folder) / "head.jpg"))
        tracing = ceph.write_tracing(ceph.trace(image), tracing_path(image))
        reports(image, tracing)
        studies(image, tracing)
        live(image)


if __name__ == "__main__":
    main()
