"""The Label and review widget."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from qtpy.QtCore import QEvent, Qt
from qtpy.QtWidgets import (
    QFileDialog,
    QLabel,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTabBar,
    QTabWidget,
    QToolTip,
    QVBoxLayout,
)

from napari_ceph.errors import CephError
from napari_ceph.plugin import settings
from napari_ceph.plugin.jobs import Later
from napari_ceph.plugin.keys import Keys
from napari_ceph.plugin.widgets.base import DockedWidget
from napari_ceph.plugin.widgets.choosers import ImageChooser
from napari_ceph.plugin.widgets.review import memory
from napari_ceph.plugin.widgets.review.browser import Browser
from napari_ceph.plugin.widgets.review.commands import commands, key_help, nudges
from napari_ceph.plugin.widgets.review.compare_panel import ComparePanel
from napari_ceph.plugin.widgets.review.controls import (
    button,
    check_box,
    command_button,
    row_of,
)
from napari_ceph.plugin.widgets.review.editor import Editor
from napari_ceph.plugin.widgets.review.folder_panel import FolderPanel
from napari_ceph.plugin.widgets.review.guides_layer import GuidesLayer
from napari_ceph.plugin.widgets.review.landmark_panel import LandmarkPanel
from napari_ceph.plugin.widgets.review.status import describe
from napari_ceph.plugin.widgets.review.trouble import Trouble
from napari_ceph.review.listing import NO_FOLDER

if TYPE_CHECKING:
    from napari import Viewer


class ReviewWidget(DockedWidget):
    """Go through a folder by keyboard: correct, accept, or label from nothing."""

    tab = "Review"

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__(napari_viewer)
        viewer, keeper = self._viewer, self._keeper
        self.image = ImageChooser(viewer)
        self.browser = Browser(viewer, keeper, self)
        self.editor = Editor(viewer, keeper, self.image)
        self.guides = GuidesLayer(viewer, self)
        self.commands = commands(self.editor, self.browser)
        self._keys = Keys(self.commands.values(), self.attempt)
        self._arrows = Keys(nudges(self.editor), self.attempt)
        self._failure = ""
        self._in_use = self._hidden = False
        self._later = Later(self, self.refresh)
        self._resuming = Later(self, self._resume)
        self._create_controls()
        self._lay_out()
        for key in ("solve_again", "mark_moved", "uncertainty"):
            settings.keep(getattr(self, key), f"review/{key}")

        self.docked.connect(self._on_dock_changed)
        self.undocked.connect(self._on_dock_changed)
        self.browser.opened.connect(self._on_opened)
        self.editor.changed.connect(self._on_change)
        self.compare.changed.connect(self._later.ask)
        self.browser.listed.connect(self._later.ask)
        for source in (self.browser, keeper):
            source.failed.connect(self._fail)
        viewer.layers.events.inserted.connect(self._later.ask)
        viewer.layers.events.removed.connect(self._later.ask)
        for keys in (self._keys, self._arrows):
            self.destroyed.connect(lambda *_, keys=keys: keys.bind_to(None))
        self.refresh()

    def open_folder(self, folder: Path | str) -> None:
        """List the folder's images, and go on where the user left off."""
        self.attempt(partial(self.browser.open_folder, Path(folder)))

    def attempt(self, command: Callable[[], object]) -> None:
        self._in_use, self._failure, before = True, "", self.editor.current
        self.setFocus()  # From here, unlike from napari's lists, keys reach the canvas.
        try:
            command()
        except CephError as error:
            self._fail(str(error))
        moved_on = self.editor.current not in (None, before)
        if moved_on and self.tabs.currentWidget() is self.images:
            self.tabs.setCurrentWidget(self.landmarks)
        self.refresh()

    def refresh(self) -> None:
        self._later.stop()
        editor, browser, layer = self.editor, self.browser, self.image.layer
        record = editor.record
        self._keys.bind_to(None if self._hidden else self._viewer)
        sliders = self._viewer.dims.ndim > 2  # Their keys are the arrows too.
        self._arrows.bind_to(None if self._hidden or sliders else editor.points)
        if self._hidden or layer is None:
            self.guides.remove()
        elif self._in_use and record and layer.visible:
            reference = self.compare.reference_points
            self.guides.draw(layer, record, editor.current, reference)
        self.images.refresh()
        self.landmarks.refresh(layer is not None, self.guides.shows_moves)
        self.trouble.refresh()
        at = browser.entries.index(browser.current) + 1 if browser.current else 0
        self.position.setText(f"{at} / {len(browser.entries)}" if at else "")
        for each in (self.previous, self.next):
            each.needs("" if browser.entries else NO_FOLDER)
        self._describe()

    def paintEvent(self, event: QEvent) -> None:
        if not self._in_use:  # Behind another tab, the widget adds no layer.
            self._in_use = True
            self._later.ask()

    def showEvent(self, event: QEvent) -> None:
        self._hidden = False
        self._later.ask()

    def hideEvent(self, event: QEvent) -> None:
        if not event.spontaneous():
            self._hidden = True
            self._keys.bind_to(None)
            self._arrows.bind_to(None)
            self._later.ask()

    def _create_controls(self) -> None:
        keeper, attempt = self._keeper, self.attempt
        self.open = QPushButton("Open folder")
        self.open.setToolTip("A folder of images, with its subfolders")
        self.open.clicked.connect(self._offer_folders)
        self.previous = command_button(self.commands["previous image"], attempt)
        self.next = command_button(self.commands["next image"], attempt)
        self.position = QLabel()
        self.position.setAlignment(Qt.AlignmentFlag.AlignCenter)
        keys = key_help(self.commands)
        self.help = button("Keys", keys, self._show_keys, attempt)
        self.images = FolderPanel(keeper, self.browser, attempt)
        self.landmarks = LandmarkPanel(keeper, self.editor, self.commands, attempt)
        self.compare = ComparePanel(keeper, self.browser, self.editor, attempt)
        self.solve_again = check_box(
            "Solve again",
            "After each edit, let the unchecked points follow",
            partial(setattr, keeper, "solves_again"),
        )
        self.mark_moved = check_box(
            "Mark moved",
            "Ring the points that followed the last edit",
            partial(self._switch_guide, "shows_moves"),
        )
        self.uncertainty = check_box(
            "Uncertainty",
            "Draw the circle that holds each true point nine times in ten",
            partial(self._switch_guide, "shows_uncertainty"),
        )
        hint = "Detect this image with the chosen model. Your points stay"
        self.detect = button("Detect", hint, self._detect, attempt)
        self.trouble = Trouble(keeper, attempt)

    def _lay_out(self) -> None:
        self.tabs = QTabWidget()
        self.tabs.addTab(self.images, "Images")
        self.tabs.addTab(self.landmarks, "Landmarks")
        self.tabs.addTab(self.compare, "Compare")
        for bar in self.tabs.findChildren(QTabBar):
            bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.landmarks.box.addLayout(
            row_of(self.solve_again, self.mark_moved, self.uncertainty)
        )
        self.status.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        box = QVBoxLayout(self)
        box.setContentsMargins(4, 4, 4, 4)
        box.setSpacing(4)
        top = (self.open, self.previous, self.position, self.next, self.help)
        box.addLayout(row_of(*top, wide=self.position))
        box.addLayout(row_of(self.image))
        box.addWidget(self.tabs, 1)
        box.addLayout(row_of(self.status, self.detect, wide=self.status))
        box.addWidget(self.trouble)

    def _describe(self) -> None:
        record, settings = self.editor.record, self._keeper.workspace.round
        waiting = self._keeper.is_expecting(record) and settings.detects
        has_image = self.image.layer is not None
        problem = record.problem if record and not record.has_unsaved_work else None
        warning = self._failure or problem or (record and record.notice)
        if warning and not (
            record and record.has_unsaved_work and self._is_save_failure
        ):
            self.status.warn(str(warning))
        else:
            missing = self.editor.own_missing
            self.status.say(describe(record, has_image, waiting, missing))
        traced = record and (record.tracing.reviewed or record.tracing.model)
        offered = not traced or (record and record.notice and not record.detection)
        self.detect.setVisible(
            bool(has_image and offered and settings.detects and not waiting)
        )
        self.detect.setText("Trace anyway" if record and record.rejected else "Detect")

    @property
    def _is_save_failure(self) -> bool:
        """The strip below the status says so already."""
        return self._failure.startswith("Not saved")

    def _detect(self) -> None:
        record = self._keeper.record_of(self.image.layer)
        record.notice = ""
        self.editor.go_to(None)
        self._keeper.detect(record, afresh=True, force=record.rejected)

    def _offer_folders(self) -> None:
        recent = [Path(visit.root) for visit in memory.visits()]
        if not recent:
            return self._ask_folder()
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Choose\u2026", self._ask_folder)
        menu.addSeparator()
        for root in recent:
            menu.addAction(
                str(root).replace("&", "&&"), partial(self.open_folder, root)
            )
        return menu.popup(self.open.mapToGlobal(self.open.rect().bottomLeft()))

    def _ask_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "A folder of images"):
            self.open_folder(path)

    def _show_keys(self) -> None:
        corner = self.help.mapToGlobal(self.help.rect().bottomLeft())
        QToolTip.showText(corner, self.help.toolTip(), self.help)

    def _switch_guide(self, name: str, on: bool) -> None:
        setattr(self.guides, name, on)
        self.refresh()

    def _on_opened(self) -> None:
        self.image.choose(self.browser.layer)
        self.editor.begin()

    def _on_dock_changed(self) -> None:
        self.editor.active = not self.closed
        if self.closed:
            self.browser.leave()
        else:
            self._resuming.ask()

    def _resume(self) -> None:
        if self._keeper.root and not (self.closed or self.browser.images):
            self.attempt(self.browser.resume)

    def _on_change(self) -> None:
        self._failure = ""
        self._later.ask()

    def _fail(self, message: str) -> None:
        self._failure = message
        self._later.ask()
