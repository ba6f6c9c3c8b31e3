"""A plot of the grey values along a ruler, with the marks that were read."""

import cv2
import numpy as np
from numpy.typing import NDArray
from qtpy.QtCore import QLineF, QPointF
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_ceph import style
from napari_ceph.tracing import Ruler

_SAMPLES = 900
_OVERHANG = 0.04
_AXIS_HEIGHT = 16


class ProfilePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(92)
        self.setToolTip(
            "Brightness along the ruler. Each coloured line should meet a mark."
        )
        self.profile: NDArray = np.zeros(0)
        self.marks: NDArray = np.zeros(0)
        self._length_mm = 0.0

    def plot(self, pixels: NDArray, ruler: Ruler) -> None:
        first, last = (complex(*end) for end in ruler.ends)
        marks = np.array([complex(*mark) for mark in ruler.marks], complex)
        relative = (marks - first) / (last - first)
        along = np.linspace(-_OVERHANG, 1 + _OVERHANG, _SAMPLES)
        # The trace follows the marks where the ruler is warped.
        sway = np.interp(along, relative.real, relative.imag) if len(marks) else 0
        line = first + (along + 1j * sway) * (last - first)
        x, y = (part[None].astype(np.float32) for part in (line.real, line.imag))
        grey = cv2.remap(
            pixels, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )[0]
        self.profile = (grey - grey.min()) / (float(np.ptp(grey)) + 1e-9)
        self.marks, self._length_mm = relative.real, ruler.length_mm
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        width, height = self.width(), self.height() - _AXIS_HEIGHT
        painter.fillRect(0, 0, width, height, QColor(style.PLOT_COLOUR))
        painter.setPen(QPen(QColor(style.RULER_COLOUR), 0.7))
        for x in (self.marks + _OVERHANG) / (1 + 2 * _OVERHANG) * width:
            painter.drawLine(QLineF(x, 0, x, height))
        painter.setPen(QPen(QColor("white"), 1.1))
        xs, ys = (
            np.linspace(0, width, len(self.profile)),
            6 + (1 - self.profile) * (height - 12),
        )
        painter.drawPolyline(QPolygonF(list(map(QPointF, xs.tolist(), ys.tolist()))))
        painter.setPen(self.palette().windowText().color())
        end = f"{self._length_mm:g} mm"
        painter.drawText(6, self.height() - 2, "0")
        painter.drawText(
            width - self.fontMetrics().horizontalAdvance(end), self.height() - 2, end
        )
        painter.end()
