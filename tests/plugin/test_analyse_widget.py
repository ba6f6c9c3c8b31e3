import numpy as np
import pytest
from helpers import read_rows
from qtpy.QtCore import QPoint, Qt
from qtpy.QtWidgets import QLabel
from worked_examples import POINTS, mapped, write_head

from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.analyse.lines import NAME
from napari_ceph.plugin.widgets.analyse.widget import NO_LANDMARKS, AnalyseWidget
from napari_ceph.plugin.widgets.base import NO_IMAGE

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def analyse(viewer):
    TracingKeeper.of(viewer).solves_again = False
    widget = AnalyseWidget(viewer)
    viewer.window.add_dock_widget(widget, name="Analyse")
    return widget


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(condition, timeout=30_000)


def values(widget):
    return {row.name: row.value for row in widget.measurements.table.rows}


def reaches(layer, row_and_column):
    return any(np.abs(each - row_and_column).sum(1).min() < 0.01 for each in layer.data)


def test_everything_follows_a_drag(viewer, analyse, user, qtbot, until, tmp_path):
    until(lambda: analyse.status.text() == NO_IMAGE)
    assert not analyse.button.isEnabled()
    points = viewer.open(write_head(tmp_path / "a.png"), plugin="napari-ceph")[-1]
    until(lambda: values(analyse).get("SNA") == "82.8°")
    lines, table = viewer.layers[NAME], analyse.measurements.table
    assert viewer.layers.selection.active is points
    planes = lines.nshapes

    first_row = table.visualItemRect(table.item(0, 0)).center()
    qtbot.mouseClick(table.viewport(), LEFT, pos=first_row)
    until(lambda: lines.nshapes == planes + 2 + 3)  # Two lines, and three rings.
    assert "Steiner 1953" in analyse.measurements.details.text()

    index = list(points.features["name"]).index("A")
    points.mode = "select"
    start = user.on_screen(points.data_to_world(points.data[index]))
    qtbot.mouseMove(user.canvas, start)
    qtbot.mousePress(user.canvas, LEFT, pos=start)
    for step in (5, 20):
        qtbot.mouseMove(user.canvas, start + QPoint(step, 0))
        user.settle()
    until(lambda: values(analyse)["SNA"] > "84" and reaches(lines, points.data[index]))
    assert values(analyse)["SNA"] in "".join(lines.text.values)
    assert table.rows[0].mark.outside
    qtbot.mouseRelease(user.canvas, LEFT, pos=start + QPoint(20, 0))

    user.press(Qt.Key.Key_Delete)
    until(lambda: "A is missing" in table.item(0, 3).text())
    qtbot.keyClick(table, Qt.Key.Key_Escape)
    until(lambda: lines.nshapes == planes - 1)

    viewer.layers.remove(lines)
    until(lambda: not analyse.show_lines.isChecked())
    analyse.show_lines.setChecked(True)
    until(lambda: NAME in viewer.layers)
    lines = viewer.layers[NAME]
    cover = viewer.window.add_dock_widget(QLabel(), name="Cover", tabify=True)
    cover.raise_()
    until(lambda: not lines.nshapes)
    analyse.parent().raise_()
    until(lambda: lines.nshapes > 0)
    viewer.window.remove_dock_widget(analyse)
    until(lambda: not lines.nshapes)
    analyse.deleteLater()


def test_two_visits_and_saving(viewer, analyse, until, tmp_path):
    earlier = write_head(tmp_path / "earlier.png")
    later = write_head(tmp_path / "later.png", mapped(lambda z: 1.05 * z), "manual")
    viewer.open(earlier, plugin="napari-ceph")
    analyse.analysis.setCurrentText("McNamara")
    until(lambda: values(analyse).get("Midface length") == "87.2 mm")
    tab = analyse.measurements
    tab.age.setValue(25)
    tab.sex.setCurrentText("Male")
    until(lambda: tab.table.rows[2].norm == "92.4 ± 5.6")
    analyse.every_analysis.setChecked(False)
    analyse.save(tmp_path / "values.csv")
    until(lambda: "Saved values.csv" in analyse.status.text())
    assert {row["sex"] for row in read_rows(tmp_path / "values.csv")} == {"m"}

    viewer.open(later, plugin="napari-ceph")
    until(lambda: values(analyse)["Midface length"] == "91.6 mm")
    assert not tab.table.rows[2].norm
    analyse.tabs.setCurrentWidget(comparison := analyse.comparison)
    until(lambda: comparison.table.rowCount() > 0)
    assert comparison.table.item(2, 3).text() == "+4.4 mm"
    assert "different sources" in comparison.details.text()
    sella, nasion = np.array([POINTS["S"], POINTS["N"]])[:, ::-1] / 10
    assert reaches(viewer.layers[NAME], nasion + 0.05 * sella)

    viewer.layers.remove("earlier.png")
    until(lambda: not analyse.button.isEnabled())
    comparison.add_file(earlier)
    comparison.origin.setCurrentText("Me")
    until(lambda: comparison.laid is not None and comparison.laid.on == ("Me", "N"))
    analyse.save(tmp_path / "changes.pdf")
    until(lambda: "Saved changes.pdf" in analyse.status.text())
    assert (tmp_path / "changes.pdf").read_bytes().startswith(b"%PDF")

    viewer.add_image(np.zeros((40, 40)))
    until(lambda: analyse.status.text() == NO_LANDMARKS)
    assert not viewer.layers[NAME].nshapes
