"""Starting napari with the widgets docked."""

from pathlib import Path

import napari
from napari.layers import Layer

from napari_ceph.errors import CephError
from napari_ceph.io.folders import find_images
from napari_ceph.plugin import reader

PLUGIN = "napari-ceph"


def launch(path: Path | None) -> None:
    """Show `path`, or the traced sample, until the window is closed."""
    # Reading comes first, so that a bad file ends in a sentence and no window.
    content = (
        reader.read(str(find_images(path)[0].path)) if path else reader.read_sample()
    )
    try:
        import qtpy  # noqa: F401
    except ImportError as error:
        raise CephError('napari needs Qt: run pip install "napari[pyqt6]".') from error
    populate(napari.Viewer(title=PLUGIN), content, detect=path is None)
    napari.run()


def populate(
    viewer: napari.Viewer, content: list[reader.LayerData], detect: bool
) -> None:
    dock, widget = viewer.window.add_plugin_dock_widget(PLUGIN, "Detect landmarks")
    viewer.window.add_plugin_dock_widget(PLUGIN, "Calibrate ruler", tabify=True)
    dock.show()
    dock.raise_()
    for layer in content:
        viewer.add_layer(Layer.create(*layer))
    if detect:
        widget.detect()
