"""A small picture of an image with the points that an import would put on it."""

import cv2
import numpy as np
from PIL import Image
from qtpy.QtCore import QPointF, Qt
from qtpy.QtGui import QColor, QPainter, QPixmap
from qtpy.QtWidgets import QLabel

from napari_ceph import style
from napari_ceph.cephalogram import Cephalogram
from napari_ceph.plugin.widgets.parts import pixmap
from napari_ceph.tracing import XY

_SIDE = 250
_DOT = 2.5
# Enough names to see which way up the head is; more would hide it.
_NAMED = ("S", "N", "Me", "Go")
_FEW = 8


class Preview(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setToolTip("Where the points would go. Nothing is saved until you import")
        self._image: Cephalogram | None = None
        self._background = QPixmap()

    def display(self, image: Cephalogram, points: dict[str, XY]) -> None:
        if image is not self._image:
            self._image, self._background = image, _thumbnail(image)
        picture = self._background.copy()
        height, width = image.pixels.shape
        across, down = picture.width() / width, picture.height() / height
        colour = QColor(style.CHECKED.colour)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(colour)
            for name, (x, y) in points.items():
                at = QPointF((x + 0.5) * across, (y + 0.5) * down)
                painter.setPen(QColor("black"))
                painter.drawEllipse(at, _DOT, _DOT)
                if name in _NAMED or len(points) <= _FEW:
                    painter.drawText(at + QPointF(6, 5), name)
                    painter.setPen(colour)
                    painter.drawText(at + QPointF(5, 4), name)
        self.setPixmap(picture)


def _thumbnail(image: Cephalogram) -> QPixmap:
    rows, columns = image.pixels.shape
    shape = np.array([columns, rows * image.pixel_aspect])
    width, height = np.maximum(shape * _SIDE / shape.max(), 1).round().astype(int)
    small = cv2.resize(image.pixels, (width, height), interpolation=cv2.INTER_AREA)
    grey = cv2.normalize(small, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return pixmap(Image.fromarray(grey))
