"""Drop-down lists for an image layer, and for a file or folder."""

from collections.abc import Callable
from pathlib import Path

from napari.components import ViewerModel
from napari.layers import Image
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QComboBox, QFileDialog, QWidget

from napari_ceph.landmarks.model_file import SUFFIX
from napari_ceph.plugin import settings
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.layers import IMAGE, RECORD, is_radiograph, owner
from napari_ceph.review.record import Record

_MOST_RECENT = 6


class Chooser(QComboBox):
    chosen = Signal()

    def __init__(self, tooltip: str) -> None:
        super().__init__()
        self.setToolTip(tooltip)
        # A long name must not widen the dock.
        policy = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        self.setSizeAdjustPolicy(policy)
        self.setMinimumContentsLength(10)


class ImageChooser(Chooser):
    """The viewer's images. It follows the active layer, and so a newly opened one."""

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__("The cephalogram to trace")
        self.setPlaceholderText("None is open")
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

    @property
    def record(self) -> Record | None:
        return None if self.layer is None else self.layer.metadata.get(RECORD)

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


class PathChooser(Chooser):
    """A default, the paths chosen so far, and an entry that asks for another.

    The latest paths are offered again in later sessions, where there is a `key`.
    """

    def __init__(
        self,
        default: str,
        other: str,
        ask: Callable[[], str],
        tooltip: str,
        key: str = "",
    ) -> None:
        super().__init__(tooltip)
        self._ask, self._key = ask, key
        self._last = 0
        self.addItems([default, other])
        for text in self._recent:
            self._offer(text)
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
        text = str(path.absolute()) if path else ""
        index = self._offer(text) if path else 0
        if path and self._key and index != self._last:
            latest = dict.fromkeys([text, *self._recent])
            settings.remember(self._key, list(latest)[:_MOST_RECENT])
        self._last = index
        self.setCurrentIndex(index)

    @property
    def _recent(self) -> list[str]:
        stored: list[object] = settings.recall(self._key, []) if self._key else []
        return list(map(str, stored))

    def _offer(self, text: str) -> int:
        if self.findData(text) < 0:
            index = self.count() - 1
            self.insertItem(index, Path(text).name or text, text)
            self.setItemData(index, text, Qt.ItemDataRole.ToolTipRole)
        return self.findData(text)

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
            "recent/tracings",
        )


class ModelChooser(PathChooser):
    """The model that all of a viewer's widgets use."""

    def __init__(self, keeper: TracingKeeper) -> None:
        super().__init__(
            "Bundled (29 landmarks)",
            "Another model\u2026",
            lambda: ask_for_model(self),
            "The model that finds the landmarks",
            "recent/models",
        )
        self._keeper = keeper
        self.chosen.connect(lambda: keeper.use_model(self.path))
        keeper.model_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.display(self._keeper.model_path)


def ask_for_model(parent: QWidget) -> str:
    kinds = f"Models (*{SUFFIX})"
    return QFileDialog.getOpenFileName(parent, "Choose a model", filter=kinds)[0]


def ask_for_study(parent: QWidget) -> str:
    title, kinds = (
        "A table of image, patient, age and sex",
        "Tables (*.csv *.tsv *.txt)",
    )
    return QFileDialog.getOpenFileName(parent, title, filter=kinds)[0]
