import numpy as np
import pytest
from helpers import write_dicom
from napari_user import CONTROL, place, said
from qtpy.QtCore import Qt
from qtpy.QtGui import QDesktopServices

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.sample import SAMPLE_FILE

SCALE = pytest.approx(0.16, rel=1e-3)


def test_one_dicom_from_opening_to_printing(
    view, answer, sample, tmp_path, monkeypatch
):
    negative = (255 - sample.pixels).astype(np.uint16) * 16
    path = write_dicom(tmp_path / "Röntgen 1.dcm", negative, "MONOCHROME1")
    user = view()
    layers, detect = user.viewer.layers, user.widget("Detect")
    user.until(lambda: len(layers) == 2 and not detect.busy)
    assert not tracing_path(SAMPLE_FILE).exists()

    def stored():
        return ceph.read_tracing(tracing_path(path))

    # Open it, and detect.
    user.drop(path)
    image = layers[path.name]
    user.push("Detect landmarks")
    user.until(lambda: not detect.busy)
    points, detected = layers[f"{path.name} landmarks"], stored().landmarks
    assert "29 landmarks" in said(detect.status)
    assert list(points.features["name"]) == list(detected)
    assert np.allclose(points.data[:, ::-1], [each.xy for each in detected.values()])

    # Calibrate: every layer is in millimetres, and the marks are on show.
    user.go_to_tab("Calibrate")
    user.push("Calibrate ruler")
    calibrate = user.widget("Calibrate")
    user.until(lambda: not calibrate.busy)
    ruler = layers[f"{path.name} ruler"]
    assert len(calibrate.plot.marks) == ruler.nshapes - 1 > 40
    for layer in (image, points, ruler):
        assert (list(layer.scale), str(layer.units[0])) == ([SCALE] * 2, "millimeter")
    assert user.viewer.canvas.overlays.scale_bar.visible
    assert (stored().scale.source, stored().scale.mm_per_pixel) == ("ruler", SCALE)

    # A slip on the ruler's end sets another scale, until it is undone.
    layers.selection.active = ruler
    end = max(ruler.data[-1].copy(), key=lambda end: end[0])
    user.drag(ruler.data_to_world(end), by=(0, 20))
    assert stored().scale.source == "manual"
    assert 0.12 < image.scale[1] == stored().scale.mm_per_pixel < 0.155
    user.press(Qt.Key.Key_Z, CONTROL)
    assert (stored().scale.source, image.scale[1]) == ("ruler", SCALE)
    assert np.allclose(max(ruler.data[-1], key=lambda end: end[0]), end)

    # Correct two points.
    layers.selection.active = points
    user.drag(place(points, "A"), by=(12, 0))
    user.drag(place(points, "Go"), by=(0, 12))
    mine = stored().checked_points
    assert mine.keys() == {"A", "Go"}
    assert mine["A"][0] > detected["A"].x + 10

    # Print the report, whose figures are those of the corrected points.
    user.go_to_tab("Analyse")
    analyse, shown = user.widget("Analyse"), []
    user.until(lambda: bool(analyse.measurements.table.rows))
    user.until(lambda: analyse.width() >= analyse.minimumSizeHint().width())
    assert points.mode == "select"
    sna = ceph.measure(stored(), "steiner").set_index("measurement").value["SNA"]
    assert analyse.measurements.table.rows[0].value == f"{sna:.1f}°"
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not shown.append(url))
    answer(tmp_path / "report")
    user.push("Save PDF…")
    user.push("Open it to print")
    report = tmp_path / "report.pdf"
    assert report.samefile(shown[0].toLocalFile())
    assert report.read_bytes().startswith(b"%PDF")
    assert b"Secret" not in report.read_bytes() + tracing_path(path).read_bytes()
