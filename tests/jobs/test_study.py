import cv2
import numpy as np
from helpers import read_rows
from napari_user import SHIFT, said
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QMenu

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path


def write_study(root, sample):
    """80 images of 40 patients. Three have an earring over the jaw's joint."""
    clean = cv2.resize(
        sample.pixels, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA
    )
    spoilt = cv2.circle(clean.copy(), (170, 440), 110, 255, -1)
    good, bad = (cv2.imencode(".jpg", each)[1].tobytes() for each in (clean, spoilt))
    names = [f"P{n:02}/{visit}.jpg" for n in range(40) for visit in ("t0", "t1")]
    worst = names[25::25]
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(bad if name in worst else good)
    return names, worst


def test_a_study_from_a_batch_to_one_table(view, answer, run, sample, tmp_path):
    root = tmp_path / "Étude"
    names, worst = write_study(root, sample)

    def accept_image():
        user.until(lambda: bool(review.editor.record.tracing.landmarks))
        user.press(Qt.Key.Key_K, SHIFT)

    # Detect in a batch.
    user = view(root)
    review = user.widget("Label")
    user.push("Detect all")
    user.until(lambda: said(review.images.summary) == "80 detected")

    # The worst follow the image on show.
    accept_image()
    assert review.browser.current.name == worst[0]
    user.press(Qt.Key.Key_N)
    doubtful = review.editor.current
    user.press(Qt.Key.Key_Right)
    accept_image()
    user.press(Qt.Key.Key_N)
    user.press(Qt.Key.Key_K)

    # Close napari, and resume where the work stopped.
    user = view()
    user.stop_drawing()
    user.go_to_tab("Review")
    review = user.widget("Label")
    user.push("Open folder")
    user.pick(
        review.findChild(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly),
        str(root),
    )
    user.until(
        lambda: "1 in progress, 77 detected, 2 reviewed" in said(review.images.summary)
    )
    assert review.browser.current.name == worst[1]
    accept_image()
    assert review.browser.current.name == worst[2]
    corrected = ceph.read_tracing(tracing_path(root / worst[0]))
    assert corrected.landmarks[doubtful].source == "placed"

    # Export one table, which is the command's.
    study, table = tmp_path / "patients.csv", tmp_path / "table.csv"
    study.write_text("image;age;sex\n" + "".join(f"{n};12,5;f\n" for n in names))
    answer(study, table, tmp_path / "points.csv")
    user.push("Export", "Measurements, with a study's table…")
    outcome = review.images.transfer.outcome
    user.until(lambda: "Exporting" not in said(outcome))
    assert said(outcome) == "Saved 80 images in table.csv: 77 not reviewed."
    run("measure", root, "--study", study, "--csv", tmp_path / "command.csv")
    assert table.read_bytes() == (tmp_path / "command.csv").read_bytes()
    rows = [row for row in read_rows(table) if row["measurement"] == "SNA"]
    assert {row["image"] for row in rows} == set(names)
    assert np.isfinite([float(row["value"]) for row in rows]).all()

    user.push("Export", "Landmarks…")
    user.until(lambda: "points.csv" in said(outcome))
    assert len(read_rows(tmp_path / "points.csv")) == 80 * 29
