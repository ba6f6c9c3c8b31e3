"""A label that is rewritten at every step of a drag."""

from qtpy.QtWidgets import QLabel

from napari_ceph.plugin.widgets.base import show_failure


def say(label: QLabel, text: str, *, warning: bool) -> None:
    if warning:
        show_failure(label, text)
        return
    label.setText(text)
    if label.styleSheet():  # Setting one is slow, even to what it is.
        label.setStyleSheet("")
