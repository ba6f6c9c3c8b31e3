"""Opening the widgets, as napari's menus would."""

from typing import TYPE_CHECKING, Any

from npe2 import PluginManager

if TYPE_CHECKING:
    from napari import Viewer

PLUGIN = "napari-ceph"
DETECT, CALIBRATE, REVIEW = "Detect landmarks", "Calibrate ruler", "Label and review"
TRAIN, ANALYSE, IMPORT = "Train model", "Analyse", "Import coordinate table"


def show_widget(viewer: "Viewer", name: str) -> Any:
    """Bring the widget to the front, and dock it first if it is not open."""
    manifest: Any = PluginManager.instance().get_manifest(PLUGIN)
    # The menus know a dock by the first title, and would otherwise open a second.
    titles = f"{name} ({manifest.display_name})", f"{name} ({PLUGIN})"
    docked = viewer.window.dock_widgets
    widget = next((docked[title] for title in titles if title in docked), None)
    if widget is None:
        entry = next(
            e for e in manifest.contributions.widgets if e.display_name == name
        )
        widget = entry.get_callable()(viewer)
        viewer.window.add_dock_widget(widget, name=titles[0], tabify=True)
    widget.parent().show()
    widget.parent().raise_()
    return widget
