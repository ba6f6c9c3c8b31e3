"""The button that makes another tool's labels the image's own points."""

from napari.components import ViewerModel
from napari.layers import Points
from qtpy.QtWidgets import QPushButton

from napari_ceph.errors import CephError
from napari_ceph.plugin import layers
from napari_ceph.plugin.imported import LABELS
from napari_ceph.plugin.jobs import Later
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.choosers import ImageChooser


class AdoptButton(QPushButton):
    """It shows only while such labels lie on the chosen image."""

    def __init__(self, viewer: ViewerModel, image: ImageChooser) -> None:
        super().__init__("Use the opened labels")
        self._viewer, self._image = viewer, image
        self._keeper = TracingKeeper.of(viewer)
        self.setToolTip(
            "Copy them into the image's tracing, to correct and measure them. "
            "Points that you placed stay, and the label file is not changed."
        )
        self.hide()
        self.clicked.connect(self._adopt)
        self._later = Later(self, self._refresh)
        events = viewer.layers.events
        for signal in (events.inserted, events.removed, image.chosen):
            signal.connect(self._later.ask)
        self._later.ask()

    @property
    def _labels(self) -> Points | None:
        layer, blind = self._image.layer, self._keeper.workspace.round.blind
        image = None if layer is None or blind else layers.owner(layer)
        for each in reversed(self._viewer.layers) if image else ():
            if LABELS in each.metadata and layers.owner(each) is image:
                return each
        return None

    def _refresh(self) -> None:
        self.setVisible(self._labels is not None)

    def _adopt(self) -> None:
        keeper, image, opened = self._keeper, self._image.layer, self._labels
        if opened is None:
            return
        try:
            with keeper.changing(keeper.record_of(image)) as record:
                own = record.tracing
                read = opened.metadata[LABELS][0].tracing(own.image)
                theirs = layers.edited(read, opened.data, opened.features)
                both = own.landmarks | theirs.landmarks | own.checked
                record.edit(own.replace(landmarks=both), solve=keeper.solves_again)
        except CephError as error:
            keeper.failed.emit(str(error))
            return
        points = keeper.show_points(image)
        self._viewer.layers.remove(opened)
        self._viewer.layers.selection.active = points
        points.mode = "select"
