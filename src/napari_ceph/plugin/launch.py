"""Starting napari with the widgets docked."""

from pathlib import Path

import napari
from napari.layers import Layer

from napari_ceph.errors import CephError
from napari_ceph.io.folders import find_images
from napari_ceph.plugin import reader

PLUGIN = "napari-ceph"
DETECT, REVIEW = "Detect landmarks", "Label and review"
# Five whole names would not fit on the tabs.
_TABS = {
    DETECT: "Detect",
    "Calibrate ruler": "Calibrate",
    REVIEW: "Review",
    "Train model": "Train",
    "Analyse": "Analyse",
}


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
    populate(napari.Viewer(title=PLUGIN), content, detect=path is None, folder=folder)
    napari.run()


def populate(
    viewer: napari.Viewer,
    content: list[reader.LayerData],
    detect: bool,
    folder: Path | None = None,
) -> None:
    docked = {
        name: viewer.window.add_plugin_dock_widget(PLUGIN, name, tabify=name != DETECT)
        for name in _TABS
    }
    for name, (dock, _) in docked.items():
        dock.setWindowTitle(_TABS[name])
    dock, widget = docked[REVIEW if folder else DETECT]
    dock.show()
    dock.raise_()
    for layer in content:
        viewer.add_layer(Layer.create(*layer))
    if folder:
        widget.open_folder(folder)
    elif detect:
        widget.detect()
