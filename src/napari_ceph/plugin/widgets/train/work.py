"""What the widget does in the background: check the labels, then train and save."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from napari_ceph.errors import CephError
from napari_ceph.files import check_writable
from napari_ceph.landmarks import sources, training
from napari_ceph.landmarks.comparison import Comparison, compare
from napari_ceph.landmarks.label_checks.inspection import Inspection, inspect
from napari_ceph.landmarks.model import Model
from napari_ceph.landmarks.model_file import load_model, save_model
from napari_ceph.landmarks.model_versions import unused_path
from napari_ceph.landmarks.recipe import Progress, Recipe
from napari_ceph.landmarks.training_set import TrainingSet
from napari_ceph.plugin.widgets.train.layer_labels import LayerLabels, layer_sources


@dataclass(frozen=True)
class Folder:
    """Images, and one reader's labels for them: by default, those beside them."""

    images: Path
    labels: Path | None = None


@dataclass(frozen=True)
class Request:
    """All that the widget showed when a button was pressed."""

    layers: list[LayerLabels]
    folders: list[Folder]
    order: list[str]
    mm_per_pixel: float | None
    study: Path | None
    recipe: Recipe
    base_file: Path | None
    current_file: Path | None
    out: Path

    def full_recipe(self) -> Recipe:
        base = load_model(self.base_file) if self.base_file else self.recipe.base
        return replace(self.recipe, base=base)


@dataclass(frozen=True)
class Trained:
    """A new model. It has a `path` once saved, and a `failure` if saving failed."""

    model: Model
    comparison: Comparison | None
    path: Path | None = None
    failure: str = ""

    def saved_as(self, wanted: Path) -> "Trained":
        """Save it under that name, or the next free one: no model is replaced."""
        try:
            path = unused_path(wanted)
            card = self.model.card.model_copy(update={"name": path.stem})
            save_model(replace(self.model, card=card), path)
        except CephError as error:
            return replace(self, failure=str(error))
        return replace(self, path=path, failure="")


def check(request: Request, progress: Progress) -> Inspection:
    found, notes = layer_sources(request.layers, request.order, request.mm_per_pixel)
    readers = defaultdict(list)
    for folder in request.folders:
        if folder.labels:
            readers[folder.images].append(folder.labels)
        else:
            found += sources.folder_sources(folder.images, (), request.mm_per_pixel)
    for images, labels in readers.items():
        found += sources.folder_sources(images, labels, request.mm_per_pixel)
    loaders = sources.loaders(found, request.study)
    inspection = inspect(loaders, request.full_recipe(), progress)
    return replace(inspection, findings=inspection.findings + notes)


def train(request: Request, data: TrainingSet, progress: Progress) -> Trained:
    check_writable(request.out)
    current = load_model(request.current_file)
    model = training.fit(data, request.full_recipe(), request.out.parent, progress)
    return Trained(model, compare(model, current, data, progress)).saved_as(request.out)
