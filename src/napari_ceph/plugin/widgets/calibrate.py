"""The Calibrate ruler widget."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from napari.layers import Image
from qtpy.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from napari_ceph import calibration, style
from napari_ceph.calibration import Calibration
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.errors import CephError
from napari_ceph.plugin import layers, settings, staging
from napari_ceph.plugin.widgets.base import NO_IMAGE, ImageWidget, saving_state
from napari_ceph.plugin.widgets.parts import enable
from napari_ceph.plugin.widgets.profile_plot import ProfilePlot
from napari_ceph.plugin.widgets.ruler_layer import RulerLayers
from napari_ceph.review.record import Record
from napari_ceph.ruler import typed
from napari_ceph.ruler.methods import Method
from napari_ceph.ruler.verdict import TICKS_MM
from napari_ceph.tracing import XY, Ruler, Scale

if TYPE_CHECKING:
    from napari import Viewer

BY_HAND = "To set it by hand, draw a line of known length or type the pixel size."
UNREAD_HEADER = "The DICOM header states one, which is used if there is no ruler."
TYPE_LENGTH = "Type the line's length in millimetres."


class CalibrateWidget(ImageWidget):
    """Read the ruler with one button, or set the scale by hand."""

    tab = "Calibrate"

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__(
            napari_viewer,
            "Calibrate ruler",
            "Read the scale from the ruler. A scale that you set by hand stays.",
        )
        self._last: tuple[Cephalogram, Calibration] | None = None
        self._followed: tuple[Record | None, Scale | None] = None, None
        self._rulers = RulerLayers(self._viewer, self)
        self._create_controls()
        self.button.clicked.connect(self.calibrate)
        self.adopt.clicked.connect(self._on_adopt)
        self.draw.clicked.connect(self._on_draw)
        self.image.chosen.connect(self._on_other_image)
        self._rulers.drawn.connect(self._on_drawn)
        self._rulers.dragged.connect(self._on_dragged)
        self._refresh()

    def calibrate(self) -> None:
        """Read the chosen image's ruler in the background."""
        chosen = self.advanced.isChecked()
        method = self.method.currentText() if chosen else self.method.itemText(0)
        tick_mm = self.tick.currentData()
        work = partial(calibration.explain_scale, method=method, tick_mm=tick_mm)
        self._start(work, self._present)

    def _create_controls(self) -> None:
        self.tick = QComboBox()
        self.tick.setToolTip("The distance between neighbouring marks, if you know it")
        self.tick.addItem("Work it out", None)
        for tick in TICKS_MM:
            self.tick.addItem(f"{tick:g} mm apart", tick)
        self.adopt = QPushButton("Use the ruler's scale instead")
        self.adopt.setToolTip("Replace the scale that was set by hand")
        self.plot = ProfilePlot()
        self.draw = QPushButton("Draw a line of known length")
        self.method = QComboBox()
        self.method.addItems([method.value for method in Method])
        self.method.setToolTip("comb finds any ruler; voting knows the ProMax kind")
        self.advanced = QCheckBox("Advanced")
        self.advanced.setToolTip("Choose how the ruler is located")

        self.form.addRow("Marks", self.tick)
        rows = (
            self.button,
            self.progress,
            self.status,
            self.adopt,
            self.plot,
            self.draw,
        )
        for row in rows:
            self.form.addRow(row)
        self.length = self._number_row("Line", "length in mm", self._on_length)
        self.pixel_size = self._number_row("Pixel", "width in mm", self._on_pixel_size)
        self.magnification = self._number_row(
            "Device", "magnification", self._on_magnification
        )
        self.form.addRow(self.advanced, self.method)
        self.method.hide()
        self.advanced.toggled.connect(self.method.setVisible)
        settings.keep(self.advanced, "calibrate/advanced")
        settings.keep(self.method, "calibrate/method")

    def _number_row(
        self, label: str, hint: str, on_set: Callable[[], None]
    ) -> QLineEdit:
        # A spin box would round a pixel's size, and take only one decimal mark.
        field, button = QLineEdit(), QPushButton("Set")
        field.setPlaceholderText(hint)
        for control in (field, button):
            control.setToolTip(f"Set the scale by the {label.lower()}'s {hint}")
        field.returnPressed.connect(on_set)
        button.clicked.connect(lambda: on_set())
        holder = QWidget()
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(field)
        row.addWidget(button)
        self.form.addRow(label, holder)
        return field

    def _present(self, image_layer: Image, result: Calibration) -> None:
        self._last = image_layer.metadata[layers.IMAGE], result
        known = self._keeper.current(image_layer)  # It may have been set meanwhile.
        scale = known.scale if known.has_manual_scale else result.scale
        self._set_scale(image_layer, scale)
        points = self._keeper.points_of(self._keeper.record_of(image_layer))
        if points is not None and points.visible:  # A drag is for a landmark next.
            self._viewer.layers.selection.active = points
            if (ruler := self._rulers.find(image_layer)) is not None:
                staging.zoom_to(self._viewer, points, ruler)

    def _set_scale(self, image_layer: Image, scale: Scale | None) -> None:
        tracing = self._keeper.current(image_layer)
        ruler = scale.ruler if scale else None
        if ruler or self._rulers.find(image_layer) is not None:
            self._rulers.show(image_layer, ruler).mode = "direct"
        self._show_length(ruler)
        if scale:
            self._keeper.put(image_layer, tracing.replace(scale=scale))
        else:
            self._refresh()

    @property
    def _cephalogram(self) -> Cephalogram | None:
        layer = self.image.layer
        return None if layer is None else layer.metadata.get(layers.IMAGE)

    @property
    def _result(self) -> Calibration | None:
        """The last reading, if it was of the chosen image."""
        image, result = self._last or (None, None)
        return result if image is self._cephalogram else None

    @property
    def _scale(self) -> Scale | None:
        return self._record.tracing.scale if self._record else None

    def _on_adopt(self) -> None:
        with self._reporting():
            if self._result:
                self._set_scale(self.image.layer, self._result.ruler)

    def _on_draw(self) -> None:
        with self._reporting():
            layers.cephalogram_of(self.image.layer)
            layer = self._rulers.show(self.image.layer, None)
            self._viewer.layers.selection.active = layer
            layer.mode = "add_line"
            self.length.clear()

    def _on_drawn(self) -> None:
        self.length.clear()
        self.length.setFocus()
        self.status.say(TYPE_LENGTH)

    def _on_dragged(self, image: Cephalogram, ends: tuple[XY, XY]) -> None:
        record, ruler = self._record, self._scale and self._scale.ruler
        # An empty length means a new line, whose length is not known yet.
        known = ruler and self.length.text() and not self.closed
        if record and record.image is image and ruler and known:
            before, after = (image.info.distance(*each) for each in (ruler.ends, ends))
            if abs(after - before) > 0.01:
                with self._reporting():
                    self._set_line(ends, ruler.length_mm)

    def _on_length(self) -> None:
        with self._reporting():
            layer = self.image.layer
            ends = None if layer is None else self._rulers.ends(layer)
            if ends is None:
                raise CephError("Draw a line first, then type its length.")
            self._set_line(ends, typed.millimetres(self.length.text()))

    def _set_line(self, ends: tuple[XY, XY], length_mm: float) -> None:
        layer = self.image.layer
        ruler = Ruler(ends=ends, length_mm=length_mm)
        self._set_scale(
            layer, calibration.scale_of_line(ruler, layers.cephalogram_of(layer))
        )

    def _on_pixel_size(self) -> None:
        with self._reporting():
            if self.image.layer is None:
                raise CephError(NO_IMAGE)
            size = typed.millimetres(self.pixel_size.text())
            self._set_scale(self.image.layer, Scale(mm_per_pixel=size, source="manual"))
            self.pixel_size.clear()

    def _on_magnification(self) -> None:
        with self._reporting():
            layer, factor = self.image.layer, self.magnification.text()
            scale = calibration.scale_of_detector(layers.cephalogram_of(layer), factor)
            self._set_scale(layer, scale)

    def _on_other_image(self) -> None:
        self.magnification.clear()
        self.tick.setCurrentIndex(0)  # The last image's unit could double this scale.
        self._refresh()

    def _show_length(self, ruler: Ruler | None) -> None:
        self.length.setText(f"{ruler.length_mm:g}" if ruler else "")

    def _follow(self, record: Record | None, scale: Scale | None) -> None:
        """Keep the line and its length true to a scale that was set elsewhere."""
        if (record, scale) != self._followed and not self.closed:
            self._followed, ruler = (record, scale), scale.ruler if scale else None
            self._show_length(ruler)
            if record:
                self._rulers.follow(self.image.layer, ruler)

    def _describe(self) -> str:
        if self.busy:
            return "Reading the ruler\u2026"
        record, scale = self._record, self._scale
        last = saving_state(record) if scale and record else BY_HAND
        lines = [style.describe_scale(scale), self._remarks(), last]
        return "\n".join(filter(None, lines))

    def _remarks(self) -> str:
        image, record, result = self._cephalogram, self._record, self._result
        if result and result.scale == self._scale:
            return result.note
        if image is None:
            return ""
        head_px = calibration.traced_head_size(record.tracing) if record else None
        if result:
            head_px = head_px or result.head_px
        ruler = result.ruler if result else None
        if self._scale is None and image.scale:
            return UNREAD_HEADER
        return calibration.scale_note(image, self._scale, head_px, ruler)

    def _refresh(self) -> None:
        super()._refresh()
        record, scale, result = self._record, self._scale, self._result
        self._follow(record, scale)
        missing = NO_IMAGE if self.image.layer is None else ""
        enable(self.draw, missing, "Drag it along the image's ruler")
        by_hand = scale is not None and scale.source == "manual"
        self.adopt.setVisible(bool(by_hand and result and result.ruler))
        image = self._cephalogram
        offered = bool(image and image.detector and (by_hand or scale is None))
        self.form.setRowVisible(self.magnification.parentWidget(), offered)
        self.plot.setVisible(bool(scale and scale.ruler))
        if scale and scale.ruler and record and record.image:
            self.plot.plot(record.image.pixels, scale.ruler)
