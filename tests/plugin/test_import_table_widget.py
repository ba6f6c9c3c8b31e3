import pytest
from qtpy.QtCore import Qt

import napari_ceph as ceph
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.tracing import Landmark


def test_a_dropped_table_is_previewed_and_then_imported(
    viewer, qtbot, head_file, sample, tmp_path
):
    tracing = ceph.Tracing(
        image=sample.info,
        scale=ceph.Scale(mm_per_pixel=0.25, source="manual"),
        landmarks=[Landmark.placed("S", (200, 200)), Landmark.placed("N", (450, 150))],
    )
    file = tracing_path(head_file)
    ceph.write_tracing(tracing, file)
    table = tmp_path / "export.csv"
    table.write_text("Name;X (mm);Y (mm)\nSella;0;0\nNasion;65;9,5\nMenton;55;-90\n")
    viewer.open(table, plugin="napari-ceph")
    (widget,) = viewer.window.dock_widgets.values()
    assert "Open a lateral" in widget.button.toolTip()

    viewer.open(head_file, plugin="napari-ceph")
    assert widget.unit.currentText() == "mm"
    assert "upside down" in widget.status.text()
    assert not widget.button.isEnabled()
    widget.origin.setCurrentText("Porion")
    assert "place or accept it" in widget.status.text()
    widget.origin.setCurrentText("Sella")
    qtbot.keyClick(widget.y_axis, Qt.Key.Key_Down)
    assert not widget.preview.pixmap().isNull()
    assert ceph.read_tracing(file) == tracing

    qtbot.mouseClick(widget.button, Qt.MouseButton.LeftButton)
    assert "Yours stay as they were: N." in widget.status.text()
    points = ceph.read_tracing(file).checked_points
    assert points == tracing.checked_points | {"Me": pytest.approx((420, 560))}

    # With an image on show, a file of many images gives that image's points.
    table.write_text("image,S_x,S_y\nother.bmp,1,2\nhead.bmp,3,4\n")
    (opened,) = viewer.open(table, plugin="napari-ceph")
    assert opened.data.tolist() == [[4, 3]]
    viewer.layers.clear()
    assert not widget.button.isEnabled()
