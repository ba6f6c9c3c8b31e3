"""A small picture of where the current landmark lies on the sample image."""

from concurrent.futures import Future
from functools import partial

from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from qtpy.QtWidgets import QWidget

from napari_ceph import style
from napari_ceph.plugin.jobs import Jobs
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.review.sample_places import sample_places
from napari_ceph.sample import SAMPLE_FILE
from napari_ceph.tracing import XY

_SIDE = 112
_SAMPLE_PIXELS = 420  # About 65 mm: enough of the anatomy to find the place by.


class Locator(QWidget):
    def __init__(self, keeper: TracingKeeper) -> None:
        super().__init__()
        self.setFixedSize(_SIDE, _SIDE)
        self.setToolTip("The landmark on the sample, which is an average of many heads")
        self._keeper, self._jobs = keeper, Jobs(self)
        self._sample = QImage()
        self._name: str | None = None
        self._places: dict[str, XY] = {}
        self._asked: object = None

    @property
    def place(self) -> XY | None:
        return self._places.get(self._name or "")

    def point_at(self, name: str | None) -> None:
        self._name, model = name, self._keeper.model
        if name and self._asked is not model:
            self._asked = model
            self._jobs.start(partial(sample_places, model), self._on_found)
        self.update()

    def _on_found(self, places: Future) -> None:
        self._places, self._sample = places.result(), QImage(str(SAMPLE_FILE))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.place is None:
            return
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), Qt.GlobalColor.black)
        source = QRectF(0, 0, _SAMPLE_PIXELS, _SAMPLE_PIXELS)
        source.moveCenter(QPointF(*self.place))
        painter.drawImage(QRectF(self.rect()), self._sample, source)
        painter.setPen(QPen(QColor("black"), 1))
        painter.setBrush(QColor(style.DOUBTFUL.colour))
        painter.drawEllipse(QRectF(self.rect()).center(), 3.5, 3.5)
        painter.end()
