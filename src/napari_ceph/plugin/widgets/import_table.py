"""The Import coordinate table widget."""

from contextlib import suppress
from typing import TYPE_CHECKING

from qtpy.QtWidgets import QComboBox, QFileDialog

from napari_ceph.errors import CephError
from napari_ceph.io import formats
from napari_ceph.io.export import disagreements, with_labels
from napari_ceph.io.formats.frame import ORIGINS, UNITS, Frame, parse_origin
from napari_ceph.io.formats.placing import doubts, in_pixels
from napari_ceph.io.formats.record import Labels
from napari_ceph.io.one_image import labels_for
from napari_ceph.plugin import layers, settings
from napari_ceph.plugin.imported import target_of
from napari_ceph.plugin.widgets.base import ImageWidget, saving_state
from napari_ceph.plugin.widgets.choosers import PathChooser
from napari_ceph.plugin.widgets.import_table_preview import Preview
from napari_ceph.plugin.widgets.parts import enable
from napari_ceph.tracing import outside

if TYPE_CHECKING:
    from napari import Viewer

_NO_FILE = "Choose the table that your program exported."
_FIXED = "This file's format settles it"


class ImportTableWidget(ImageWidget):
    """Lets the user say what a table's coordinates mean, and see the result first."""

    tab = "Import"

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__(
            napari_viewer,
            "Import",
            "Add the points to the image's tracing, as a person's",
        )
        self._table: formats.LabelFile | CephError = CephError(_NO_FILE)
        self._labels: Labels | None = None
        self._tooltips: dict[QComboBox, str] = {}
        patterns = " ".join(f"*{suffix}" for suffix in formats.SUFFIXES)
        self.file = PathChooser(
            "None",
            "Choose a file\u2026",
            lambda: QFileDialog.getOpenFileName(
                self, "Choose a table", filter=f"Labels ({patterns});;All files (*)"
            )[0],
            "A table of names, x and y, or a label file in any other format",
        )
        self.form.addRow("Table", self.file)
        self.origin = self._choice(
            "Origin",
            (*ORIGINS, "Sella", "Nasion", "Porion"),
            "Where x and y are 0. You can also type a pixel as X,Y, or any landmark "
            "that you have placed or accepted on the image",
        )
        self.origin.setEditable(True)
        self.origin.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.x_axis = self._choice("x grows", ("right", "left"), "The way x points")
        self.y_axis = self._choice("y grows", ("down", "up"), "The way y points")
        self.unit = self._choice("Unit", UNITS, "mm and cm need the image's scale")
        for key in ("origin", "x_axis", "y_axis", "unit"):
            settings.keep(getattr(self, key), f"import/{key}")
        for box in self._tooltips:
            box.currentTextChanged.connect(self._refresh)
        self.preview = Preview()
        for row in (self.preview, self.button, self.status):
            self.form.addRow(row)
        self.file.chosen.connect(self._on_file)
        self.button.clicked.connect(self._import)
        self._refresh()

    def _choice(self, label: str, items: tuple[str, ...], tooltip: str) -> QComboBox:
        box = QComboBox()
        box.addItems(items)
        self._tooltips[box] = tooltip
        self.form.addRow(label, box)
        return box

    def _on_file(self) -> None:
        try:
            if self.file.path is None:
                raise CephError(_NO_FILE)
            self._table = formats.read_file(self.file.path, else_table=True)
        except CephError as error:
            self._table = error
        else:
            for labels in self._table.images[:1]:
                if labels.frame.unit != "px":  # Its header says so.
                    self.unit.setCurrentText(labels.frame.unit)
        self._refresh()

    def _describe(self) -> str:
        return _NO_FILE

    def _refresh(self) -> None:
        super()._refresh()
        table, layer = self._table, self.image.layer
        is_open = isinstance(table, CephError) or any(
            labels.frame_is != "fixed" for labels in table.images
        )
        for box, tooltip in self._tooltips.items():
            enable(box, "" if is_open else _FIXED, tooltip)
        self._labels = None
        self.preview.clear()
        if layer is not None and self.file.path is not None:
            with self._reporting():
                self._show_preview()
        enable(
            self.button,
            self.status.text() if self._labels is None else "",
            self._tooltip,
        )

    def _show_preview(self) -> None:
        layer, table = self.image.layer, self._table
        assert layer is not None
        if isinstance(table, CephError):
            raise CephError(str(table))
        image = layers.cephalogram_of(layer)
        self.preview.display(image, {})
        frame = Frame(
            parse_origin(self.origin.currentText()),
            "up" if self.y_axis.currentText() == "up" else "down",
            self.unit.currentText(),
            "left" if self.x_axis.currentText() == "left" else "right",
        )
        target = target_of(image, layer.metadata)
        listed = labels_for(table, image.path)
        labels = in_pixels(listed, target, table.path, frame, strict=False)
        self.preview.display(image, labels.points)
        if labels.size and not outside(labels.points, labels.size):
            # Once imported they are a person's points, which no later import moves.
            with suppress(CephError):
                self._labels = in_pixels(listed, target, table.path, frame)
        if found := doubts(labels):
            raise CephError(" ".join(found))
        self.status.say("Check that the points lie on the head, then import them.")

    def _import(self) -> None:
        layer, labels = self.image.layer, self._labels
        if layer is None or labels is None:
            return
        with self._reporting():
            tracing = self._keeper.current(layer)
            kept = disagreements(tracing, labels)
            self._keeper.put(layer, with_labels(tracing, labels))
            self._keeper.show_points(layer)
            record = self._keeper.record_of(layer)
            count = len(labels.points.keys() - set(kept))
            text = f"Imported {count} of {len(labels.points)} points."
            if kept:
                text += f" Yours stay as they were: {', '.join(kept)}."
            self.status.say(f"{text} {saving_state(record)}")
