"""A live plot of the network's loss."""

import pandas as pd
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from qtpy.QtWidgets import QWidget

from napari_ceph import style
from napari_ceph.landmarks.recipe import Step

_SMOOTHING = 10  # Steps. Each sees only a couple of images, so its loss is noisy.
_MARGIN = 18


class Curve(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(110)
        self.setToolTip(
            "The loss on the training images. It should fall, then level off."
        )
        self.losses: dict[int, float] = {}
        self._total, self._activity = 1, ""
        self.hide()

    def clear(self) -> None:
        self.losses = {}
        self.hide()

    def add(self, step: Step) -> None:
        if step.loss is not None:
            if step.activity != self._activity:  # Each network has a curve of its own.
                self.losses, self._activity = {}, step.activity
            self.losses[step.done], self._total = step.loss, step.total
            self.show()
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.losses:
            return
        losses = pd.Series(self.losses).rolling(_SMOOTHING, min_periods=1).mean()
        area = QRectF(self.rect()).adjusted(6, _MARGIN, -6, -_MARGIN)
        xs = area.left() + area.width() * losses.index / self._total
        span = max(losses.max() - losses.min(), 1e-9)
        ys = area.top() + area.height() * (losses.max() - losses) / span
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), QColor(style.PLOT_COLOUR))
        painter.setPen(QPen(QColor(style.CONFIDENT.colour), 1.5))
        painter.drawPolyline(QPolygonF(list(map(QPointF, xs.tolist(), ys.tolist()))))
        painter.setPen(QColor("white"))
        frame, side = self.rect().adjusted(6, 2, -6, -2), Qt.AlignmentFlag
        for text, corner in (
            (f"Loss {losses.iloc[-1]:.2f}", side.AlignTop | side.AlignRight),
            ("0", side.AlignBottom | side.AlignLeft),
            (f"{self._total} steps", side.AlignBottom | side.AlignRight),
        ):
            painter.drawText(frame, corner, text)
        painter.end()
