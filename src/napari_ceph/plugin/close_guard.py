"""Keeping napari open while some work is only in memory."""

from collections.abc import Callable, Sized

from napari.components import ViewerModel
from napari.utils.notifications import show_warning
from qtpy.QtCore import QEvent, QObject, Signal
from qtpy.QtWidgets import QWidget

LAST_WARNING = "Closing napari once more loses this work."


class CloseGuard(QObject):
    """Refuses a person's first attempt to close the window on unsaved work."""

    refused = Signal()

    def __init__(
        self, viewer: ViewerModel, unsaved: Callable[[], Sized], parent: QObject
    ) -> None:
        super().__init__(parent)
        self.warned = False
        self._viewer, self._unsaved = viewer, unsaved

    def watch(self, widget: QWidget) -> None:
        """Guard the main window of a widget, whose own dock may be floating."""
        if not self._unsaved():
            self.warned = False
            return
        while parent := widget.parentWidget():
            widget = parent
        widget.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Close or self.warned or not self._unsaved():
            return False
        # A script's viewer.close() has removed the layers by now, unlike File > Exit.
        if not (event.spontaneous() or self._viewer.layers):
            return False
        self.warned = True
        show_warning(f"Some points are not saved. {LAST_WARNING}")
        self.refused.emit()
        event.ignore()
        return True
