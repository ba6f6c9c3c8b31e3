"""Starting napari with the widgets docked."""

from pathlib import Path

import napari
from napari.layers import Layer

from napari_ceph.errors import CephError
from napari_ceph.io.folders import find_images
from napari_ceph.plugin import docks, reader

_WIDGETS = (docks.DETECT, docks.CALIBRATE, docks.REVIEW, docks.TRAIN, docks.ANALYSE)


def launch(path: Path | None) -> None:
    """Show an image, a folder or the traced sample, until the window is closed."""
    # Reading comes first, so that a bad file ends in a sentence and no window.
    folder = path if path and path.is_dir() else None
    if folder:
        find_images(folder)
    content = [] if folder else reader.read(str(path)) if path else reader.read_sample()
    try:
        import qtpy  # noqa: F401
    except ImportError as error:
        raise CephError('napari needs Qt: run pip install "napari[pyqt6]".') from error
    viewer = napari.Viewer(title=docks.PLUGIN)
    populate(viewer, content, detect=path is None, folder=folder)
    napari.run()


def populate(
    viewer: napari.Viewer,
    content: list[reader.LayerData],
    detect: bool,
    folder: Path | None = None,
) -> None:
    from napari_ceph.plugin.opening import Drops  # It needs Qt.

    for name in _WIDGETS:
        docks.show_widget(viewer, name)
    widget = docks.show_widget(viewer, docks.REVIEW if folder else docks.DETECT)
    Drops(viewer, widget.window())
    for layer in content:
        viewer.add_layer(Layer.create(*layer))
    if folder:
        widget.open_folder(folder)
    elif detect:
        widget.detect()
