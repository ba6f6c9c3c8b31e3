"""Drop-down lists for an image layer, and for a file or folder."""

from collections.abc import Callable
from pathlib import Path

from napari.components import ViewerModel
from napari.layers import Image
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QComboBox, QFileDialog

from napari_ceph.landmarks.model_file import SUFFIX
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.layers import IMAGE, is_radiograph, owner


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

    def choose(self, layer: Image) -> None:
        self.setCurrentIndex(self._layers.index(layer))

    def _refresh(self, event: object = None) -> None:
        before = self.layer
        self._layers = list(filter(is_radiograph, self._viewer.layers))
        self.blockSignals(True)
        self.clear()
        for layer in self._layers:
            self.addItem(layer.name)
            layer.events.name.connect(self._refresh)
        kept = before in self._layers
        self.setCurrentIndex(self._layers.index(before) if kept else self.count() - 1)
        self.blockSignals(False)
        # A folder's images take turns in one layer, whose name then changes.
        if self.layer is not before or getattr(event, "type", "") == "name":
            self.chosen.emit()

    def _follow_active_layer(self) -> None:
        active = self._viewer.layers.selection.active
        image = None if active is None else owner(active)
        for index, layer in enumerate(self._layers):
            if layer is active or (image and image is layer.metadata.get(IMAGE)):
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

    def choose(self, path: Path | None) -> None:
        self.display(path)
        self.chosen.emit()

    def display(self, path: Path | None) -> None:
        """Show a choice that was made elsewhere."""
        text = path and str(path.absolute())
        if path and self.findData(text) < 0:
            index = self.count() - 1
            self.insertItem(index, path.name or text, text)
            self.setItemData(index, text, Qt.ItemDataRole.ToolTipRole)
        self._last = self.findData(text) if path else 0
        self.setCurrentIndex(self._last)

    def _on_activated(self, index: int) -> None:
        is_other = index == self.count() - 1
        text = self._ask() if is_other else self.itemData(index)
        if is_other and not text:  # The dialog was cancelled.
            self.setCurrentIndex(self._last)
        else:
            self.choose(Path(text) if text else None)


class FolderChooser(PathChooser):
    def __init__(self) -> None:
        super().__init__(
            "Beside the image",
            "In another folder\u2026",
            lambda: QFileDialog.getExistingDirectory(self, "Keep tracings in"),
            "Where tracing files are read and saved: a folder for each reader or round",
        )


class ModelChooser(PathChooser):
    """The model that all of a viewer's widgets use."""

    def __init__(self, keeper: TracingKeeper) -> None:
        super().__init__(
            "Bundled (29 landmarks)",
            "Another model\u2026",
            lambda: QFileDialog.getOpenFileName(
                self, "Choose a model", filter=f"Models (*{SUFFIX})"
            )[0],
            "The model that finds the landmarks",
        )
        self._keeper = keeper
        self.chosen.connect(lambda: keeper.use_model(self.path))
        keeper.model_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.display(self._keeper.model_path)
