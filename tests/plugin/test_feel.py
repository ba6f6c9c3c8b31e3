"""What holds for every widget."""

from app_model.types import KeyBinding
from napari._app_model import get_app_model
from napari.components import ViewerModel
from napari.utils.shortcuts import default_shortcuts
from napari_user import CONTROL, place, said
from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPushButton,
    QWidget,
)

import napari_ceph as ceph
from napari_ceph import style
from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.landmarks.model_file import BUNDLED
from napari_ceph.plugin import docks
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.analyse.widget import AnalyseWidget
from napari_ceph.plugin.widgets.parts import Notice
from napari_ceph.plugin.widgets.review.widget import ReviewWidget
from napari_ceph.plugin.widgets.train.widget import TrainWidget

CONTROLS = (QPushButton, QCheckBox, QComboBox, QLineEdit, QAbstractSpinBox)
# What a 1366 x 768 screen leaves a dock, beside a canvas, and under the system's bars.
ROOM = (480, 600)


def from_menu(name):
    get_app_model().commands.execute_command(f"{docks.PLUGIN}.{name}").result()


def tooltips(widget):
    return {
        each: (each.isEnabled(), each.toolTip())
        for each in widget.findChildren(QWidget)
        if isinstance(each, CONTROLS) and not isinstance(each.parent(), CONTROLS)
    }


def test_widgets_from_the_menus_fit_and_explain_themselves(viewer, user, head_file):
    viewer.add_points()  # It is selected, and is no image.
    for name in ("detect", "calibrate", "review", "train", "analyse", "import_table"):
        from_menu(name)
    user.settle()
    widgets = list(viewer.window.dock_widgets.values())
    assert docks.show_widget(viewer, docks.DETECT) is widgets[0]
    tabs = [
        each.windowTitle()
        for each in user.window.tabifiedDockWidgets(widgets[0].parent())
    ]
    assert tabs == ["Calibrate", "Review", "Train", "Analyse", "Import"]
    empty = [tooltips(widget) for widget in widgets]

    user.stop_drawing()
    docks.show_widget(viewer, docks.REVIEW).open_folder(head_file.parent)
    user.until(tracing_path(head_file).exists)
    for widget, before in zip(widgets, empty, strict=True):
        widget.parent().raise_()
        user.settle()
        least = widget.minimumSizeHint()
        assert least.width() <= ROOM[0], widget.tab
        assert least.height() <= ROOM[1], widget.tab
        for control, (enabled, tooltip) in tooltips(widget).items():
            was_enabled, earlier = before.get(control, (enabled, tooltip))
            assert tooltip, (widget.tab, control)
            assert enabled == was_enabled or tooltip != earlier, tooltip

    menus = {str(rule.keybinding) for rule in get_app_model().keybindings}
    taken = menus | {str(key) for keys in default_shortcuts.values() for key in keys}
    assert KeyBinding.from_str("Shift+K") in viewer.keymap
    assert not taken & set(map(str, viewer.keymap))


def test_undo_needs_no_review_widget(viewer, widget, user, head_file):
    user.stop_drawing()
    viewer.open(head_file, plugin=docks.PLUGIN)
    user.detect(widget)
    user.drag(place(viewer.layers[-1], "S"), by=(30, 0))
    assert ceph.read_tracing(tracing_path(head_file)).checked
    user.press(Qt.Key.Key_Z, CONTROL)
    assert not ceph.read_tracing(tracing_path(head_file)).checked


def test_a_closed_widget_lets_go_and_a_new_one_goes_on(
    viewer, user, head_file, tmp_path
):
    user.stop_drawing()
    (head_file.parent / "later.bmp").write_bytes(head_file.read_bytes())
    first = docks.show_widget(viewer, docks.REVIEW)
    first.open_folder(head_file.parent)
    user.press(Qt.Key.Key_PageDown)
    first.images.detect_all.click()
    detect = docks.show_widget(viewer, docks.DETECT)
    detect.button.click()
    for widget in (first, detect):
        widget.parent().destroyOnClose()
    user.press(Qt.Key.Key_PageUp)
    assert not first.browser.batch.running
    assert viewer.layers[0].name == "later.bmp"

    viewer.layers[0].name = "renamed"
    second = docks.show_widget(viewer, docks.REVIEW)
    user.until(lambda: second.browser.current is not None and not detect.busy)
    assert second.browser.current.name == "later.bmp"
    TracingKeeper.of(viewer).use_folder(tmp_path / "second reader")
    assert second.image.count() == 1
    assert said(second.position) == "1 / 2"
    for widget in (first, detect):
        widget.deleteLater()


def test_choices_outlast_the_session(qtbot, tmp_path):
    def session():
        viewer = ViewerModel()
        made = [kind(viewer) for kind in (ReviewWidget, AnalyseWidget, TrainWidget)]
        for widget in made:
            qtbot.addWidget(widget)
        return TracingKeeper.of(viewer), *made

    model = tmp_path / "mine.cephmodel"
    model.write_bytes(BUNDLED.read_bytes())
    _, review, analyse, train = session()
    review.solve_again.click()
    review.images.model.choose(model)
    analyse.analysis.setCurrentText("Downs")
    analyse.measurements.patient.setText("Secret")
    train.options.folder.choose(tmp_path / "models")

    keeper, review, analyse, train = session()
    assert (keeper.solves_again, keeper.model_path) == (False, model)
    assert review.images.model.currentText() == model.name
    assert analyse.analysis.analysis.name == "downs"
    assert not analyse.measurements.patient.text()
    assert train.options.out.parent == tmp_path / "models"
    model.unlink()
    assert session()[0].model_path is None


def test_a_warning_stays_readable_when_the_theme_changes(qapp, monkeypatch):
    viewer = ViewerModel()
    viewer.theme = "dark"
    monkeypatch.setattr("napari.current_viewer", lambda: viewer)
    notice = Notice()
    notice.warn("Not saved.")
    assert style.DOUBTFUL.colour in notice.styleSheet()
    viewer.theme = "light"
    notice.grab()
    assert style.DOUBTFUL.on_white in notice.styleSheet()
