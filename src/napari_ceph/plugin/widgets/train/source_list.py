"""The list of open layers and folders that a model is trained from."""

from functools import partial
from pathlib import Path

from napari.components import ViewerModel
from napari.layers import Image, Points
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem

from napari_ceph.plugin import layers
from napari_ceph.plugin.jobs import Later
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.train.layer_labels import LayerLabels
from napari_ceph.plugin.widgets.train.pairing import likely_image
from napari_ceph.plugin.widgets.train.work import Folder

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class SourceList(QTreeWidget):
    """A row for each Points layer and each folder, with the images that it labels."""

    changed = Signal()

    def __init__(self, viewer: ViewerModel, keeper: TracingKeeper) -> None:
        super().__init__()
        self._viewer, self._keeper = viewer, keeper
        self._added: list[Folder] = []
        self._rows: list[Points | Folder] = []
        self._unticked: set[Points | Folder] = set()
        self._chosen: dict[Points, Image] = {}
        self.setHeaderLabels(["Labels", "Of"])
        self.setRootIsDecorated(False)
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setToolTip("Ticked rows are trained on. Several readers are averaged.")
        self.itemChanged.connect(self._on_tick)
        self._later = Later(self, self._rebuild)
        events = viewer.layers.events
        for event in (events.inserted, events.removed, events.moved):
            event.connect(self._later.ask)
        keeper.folder_changed.connect(self._later.ask)
        self._rebuild()

    @property
    def is_empty(self) -> bool:
        return self._unticked.issuperset(self._rows)

    @property
    def folders(self) -> list[Folder]:
        return [row for row in self._ticked() if isinstance(row, Folder)]

    def layer_labels(self) -> list[LayerLabels]:
        """What the ticked layers hold now."""
        return [
            LayerLabels.of(row, self._image_of(row))
            for row in self._ticked()
            if isinstance(row, Points) and len(row.data)
        ]

    def add_folder(self, images: Path, labels: Path | None = None) -> None:
        """`labels` is a reader's folder or file. Without it, they lie by the images."""
        folder = Folder(images.absolute(), labels and labels.absolute())
        self._added.append(folder)
        self._unticked.discard(folder)
        self._rebuild()

    def _ticked(self) -> list[Points | Folder]:
        return [row for row in self._present() if row not in self._unticked]

    def _present(self) -> list[Points | Folder]:
        root = self._keeper.root
        reviewed = [Folder(root, self._keeper.folder)] if root else []
        points = [each for each in self._viewer.layers if isinstance(each, Points)]
        # What a newcomer tried out on the sample is nothing to learn from.
        samples = [
            layers.owner(e) for e in self._images() if layers.IS_SAMPLE in e.metadata
        ]
        own = [each for each in points if layers.owner(each) not in samples]
        return [*dict.fromkeys(reviewed + self._added), *own]

    def _images(self) -> list[Image]:
        return list(filter(layers.is_radiograph, self._viewer.layers))

    def _image_of(self, points: Points) -> Image | None:
        if own := layers.owner(points):
            return next((e for e in self._images() if layers.owner(e) is own), None)
        if points in self._chosen:
            return self._chosen[points]
        return likely_image(points, list(self._viewer.layers))

    def _rebuild(self) -> None:
        self._rows = self._present()
        self._unticked.intersection_update(self._rows)
        stack = set(self._viewer.layers)
        self._chosen = {p: i for p, i in self._chosen.items() if {p, i} <= stack}
        for layer in stack:
            layer.events.name.connect(self._later.ask)
        self.clear()
        for row in self._rows:
            item = QTreeWidgetItem()
            item.setCheckState(0, _UNTICKED if row in self._unticked else _TICKED)
            for column, (text, tooltip) in enumerate(self._cells(row)):
                item.setText(column, text)
                item.setToolTip(column, tooltip)
            self.addTopLevelItem(item)
            if isinstance(row, Points) and not layers.owner(row):
                self.setItemWidget(item, 1, self._image_chooser(row))
        self.changed.emit()

    def _cells(self, row: Points | Folder) -> list[tuple[str, str]]:
        if isinstance(row, Folder):
            labels = ("Tracing files", "The tracing file beside each image")
            if row.labels:
                labels = (row.labels.name, str(row.labels))
            return [labels, (f"{row.images.name} (folder)", str(row.images))]
        own, layer = layers.owner(row), self._image_of(row)
        name = "" if not own else own.info.name if layer is None else layer.name
        return [(row.name, row.name), (name, name)]

    def _image_chooser(self, points: Points) -> QComboBox:
        images, likely = self._images(), self._image_of(points)
        chooser = QComboBox()
        chooser.setToolTip("The image that these points lie on")
        chooser.setPlaceholderText("Choose its image" if images else "Open its image")
        chooser.addItems([each.name for each in images])
        chooser.setCurrentIndex(-1 if likely is None else images.index(likely))
        chooser.currentIndexChanged.connect(partial(self._on_image, points, images))
        return chooser

    def _on_image(self, points: Points, images: list[Image], index: int) -> None:
        self._chosen[points] = images[index]
        self.changed.emit()

    def _on_tick(self, item: QTreeWidgetItem) -> None:
        row = self._rows[self.indexOfTopLevelItem(item)]
        if item.checkState(0) == _TICKED:
            self._unticked.discard(row)
        else:
            self._unticked.add(row)
        self.changed.emit()
