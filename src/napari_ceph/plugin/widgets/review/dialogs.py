"""The two questions that need more than a click: a landmark set, and a blind round."""

from collections.abc import Callable
from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from napari_ceph.errors import CephError
from napari_ceph.plugin.widgets.parts import Notice, wide_form
from napari_ceph.review.own_sets import format_set, parse_set, read_set


class _Dialog(QDialog):
    """It stays open, and says why, until its answer has been taken."""

    def __init__(self, parent: QWidget, title: str, hint: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self.message = Notice(hint)
        self.form = wide_form(self)
        self.form.addRow(self.message)

    def _finish_with(self, take: Callable[[], None]) -> None:
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(lambda: self._try(take) and self.accept())
        self.buttons.rejected.connect(self.reject)
        self.form.addRow(self.buttons)

    def _add_button(self, label: str, tooltip: str, run: Callable[[], None]) -> None:
        button = QPushButton(label)
        button.setToolTip(tooltip)
        button.setAutoDefault(False)
        button.clicked.connect(lambda: self._try(run))
        self.form.addRow("", button)

    def _try(self, run: Callable[[], None]) -> bool:
        with self.message.reporting():
            run()
            return True
        return False


class SetDialog(_Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        landmarks: dict[str, str],
        take: Callable[[dict[str, str]], None],
    ) -> None:
        hint = "One landmark to a line: its name, then a colon and a definition if any."
        super().__init__(parent, title, hint)
        self.text = QPlainTextEdit(format_set(landmarks))
        self.text.setPlaceholderText(
            "Ba: the lowest point of the foramen magnum's front"
        )
        self.form.addRow(self.text)
        self._add_button(
            "Load from a file\u2026", "Such a list, or a table of names", self._load
        )
        self._finish_with(lambda: take(self._typed()))

    def _typed(self) -> dict[str, str]:
        text = self.text.toPlainText()
        return parse_set(text) if text.strip() else {}

    def _load(self) -> None:
        kinds = "Lists (*.txt *.csv *.tsv)"
        if path := QFileDialog.getOpenFileName(self, "Landmarks", filter=kinds)[0]:
            self.text.setPlainText(format_set(read_set(Path(path))))


class BlindDialog(_Dialog):
    def __init__(
        self,
        parent: QWidget,
        images: int,
        suggested: Path,
        take: Callable[[Path, int, int], None],
    ) -> None:
        hint = (
            "A blind round shows no detections and no earlier points. The same seed "
            "gives every reader the same images, in the same shuffled order."
        )
        super().__init__(parent, "Start a blind round", hint)
        self.count, self.seed = QSpinBox(), QSpinBox()
        self.count.setRange(1, images)
        self.count.setValue(min(images, 30))
        self.count.setToolTip("How many of the images to label")
        self.seed.setToolTip("Give every reader the same one")
        self.seed.setRange(0, 999_999)
        self.seed.setValue(1)
        self.folder = QLineEdit(str(suggested))
        self.folder.setToolTip("A new folder for this round's tracings")
        self.form.addRow("Images", self.count)
        self.form.addRow("Seed", self.seed)
        self.form.addRow("Save in", self.folder)
        self._add_button(
            "Choose a folder\u2026", "It must hold no tracings", self._browse
        )
        self._finish_with(
            lambda: take(self._folder(), self.count.value(), self.seed.value())
        )

    def _folder(self) -> Path:
        folder = Path(self.folder.text().strip()).expanduser()
        if not folder.is_absolute():
            raise CephError("Give the whole path of a new folder.")
        return folder

    def _browse(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "A new folder for the round"):
            self.folder.setText(path)
