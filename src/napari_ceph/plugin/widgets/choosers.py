"""Drop-down lists for an image layer, and for a file or folder."""

from collections.abc import Callable
from pathlib import Path

from napari.components import ViewerModel
from napari.layers import Image
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QComboBox

from napari_ceph.plugin.layers import IMAGE, IS_MAP, RECORD


class _Chooser(QComboBox):
    chosen = Signal()

    def __init__(self, tooltip: str) -> None:
        super().__init__()
        self.setToolTip(tooltip)
        # A long name must not widen the dock.
        policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        self.setSizeAdjustPolicy(policy)
        self.setMinimumContentsLength(16)


class ImageChooser(_Chooser):
    """The viewer's images. It follows the active layer, and so a newly opened one."""

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__("The cephalogram to trace")
        self._viewer = viewer
        self._layers: list[Image] = []
        self.currentIndexChanged.connect(self.chosen)
        viewer.layers.events.inserted.connect(self._refresh)
        viewer.layers.events.removed.connect(self._refresh)
        viewer.layers.selection.events.active.connect(self._follow_active_layer)
        self._refresh()
        self._follow_active_layer()

    @property
    def layer(self) -> Image | None:
        return self._layers[self.currentIndex()] if self._layers else None

    def _refresh(self) -> None:
        before = self.layer
        self._layers = [
            layer
            for layer in self._viewer.layers
            if isinstance(layer, Image) and IS_MAP not in layer.metadata
        ]
        self.blockSignals(True)
        self.clear()
        for layer in self._layers:
            self.addItem(layer.name)
            layer.events.name.connect(self._refresh)
        kept = before in self._layers
        self.setCurrentIndex(self._layers.index(before) if kept else self.count() - 1)
        self.blockSignals(False)
        if self.layer is not before:
            self.chosen.emit()

    def _follow_active_layer(self) -> None:
        active = self._viewer.layers.selection.active
        record = None if active is None else active.metadata.get(RECORD)
        for index, layer in enumerate(self._layers):
            traced = (
                record and record.image and record.image is layer.metadata.get(IMAGE)
            )
            if layer is active or traced:
                self.setCurrentIndex(index)


class PathChooser(_Chooser):
    """A default, the paths chosen so far, and an entry that asks for another."""

    def __init__(
        self, default: str, other: str, ask: Callable[[], str], tooltip: str
    ) -> None:
        super().__init__(tooltip)
        self._ask = ask
        self._last = 0
        self.addItems([default, other])
        self.activated.connect(self._on_activated)

    @property
    def path(self) -> Path | None:
        """None stands for the default."""
        text = self.itemData(self._last)
        return Path(text) if text else None

    def choose(self, path: Path) -> None:
        text = str(path.absolute())
        if self.findData(text) < 0:
            index = self.count() - 1
            self.insertItem(index, path.name or text, text)
            self.setItemData(index, text, Qt.ItemDataRole.ToolTipRole)
        self._settle(self.findData(text))

    def _on_activated(self, index: int) -> None:
        if index < self.count() - 1:
            self._settle(index)
        elif answer := self._ask():
            self.choose(Path(answer))
        else:
            self.setCurrentIndex(self._last)

    def _settle(self, index: int) -> None:
        self._last = index
        self.setCurrentIndex(index)
        self.chosen.emit()
