"""The choices that make a training run's recipe."""

import re
from pathlib import Path

from qtpy.QtCore import QStandardPaths
from qtpy.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from napari_ceph.errors import CephError
from napari_ceph.landmark_sets import standard_names
from napari_ceph.landmarks import training
from napari_ceph.landmarks.model_file import SUFFIX
from napari_ceph.landmarks.recipe import Recipe
from napari_ceph.plugin import settings
from napari_ceph.plugin.widgets.choosers import Chooser, PathChooser, ask_for_study
from napari_ceph.plugin.widgets.parts import wide_form

_BASES = {
    "The bundled model": "bundled",
    "The current model": "current",
    "ImageNet (a download, and hours)": "imagenet",
}
_PRESETS = {"Default": "default", "As in the paper": "paper"}
_ENGINES = {"Network (more accurate)": "network", "Forest (no PyTorch)": "forest"}
_FOLDER_KEY = "train/folder"
_MODELS_FOLDER = "napari-ceph models"


class Options(QWidget):
    """Its `engine` is for the widget to show, where it is always in sight."""

    def __init__(self) -> None:
        super().__init__()
        self.engine = _choice(_ENGINES, "The kind of model to train")
        self.base = _choice(_BASES, "The network whose weights are trained further")
        self.steps = _number(10**6, "The network's steps of training", "Automatic")
        self.preset = _choice(_PRESETS, "The forest's features and trees")
        self.seed = _number(10**9, "The same seed and labels give the same model")
        self.order = _text(
            "Automatic",
            "The names of unnamed points, in their order, with commas between. "
            "Otherwise those of ISBI or Aariz if the shape fits, or else P1, P2\u2026",
        )
        self.without = _text("None", "Landmarks not to learn, with commas between")
        self.auxiliary = _text(
            "None", "Landmarks that help to find the others, and stay out of results"
        )
        self.name = _text(
            "my-model", "The model's name. A number is added if it is taken."
        )
        self._create_choosers()
        self._form = wide_form(self)
        self._form.setVerticalSpacing(4)
        for title, field in {
            "Name": self.name,
            "Save in": self.folder,
            "Start from": self.base,
            "Steps": self.steps,
            "Preset": self.preset,
            "Point order": self.order,
            "Leave out": self.without,
            "Auxiliary": self.auxiliary,
            "Patients": self.study,
            "Pixel size": self.pixel,
            "Seed": self.seed,
        }.items():
            self._form.addRow(title, field)
        self.has_pytorch = training.can_train_network()
        for key in ("engine", "base", "preset"):
            settings.keep(getattr(self, key), f"train/{key}")
        if not self.has_pytorch:
            self.engine.blockSignals(True)  # It is no choice to remember.
            self.engine.setCurrentIndex(self.engine.findData("forest"))
            self.engine.blockSignals(False)
            network = self.engine.model().item(self.engine.findData("network"))
            network.setEnabled(False)
            network.setToolTip(training.NO_PYTORCH)
        self.engine.currentIndexChanged.connect(self._on_engine)
        self._on_engine()

    @property
    def recipe(self) -> Recipe:
        """Where it `starts_from_current`, the base is still to be put in."""
        return Recipe(
            engine=self.engine.currentData(),
            preset=self.preset.currentData(),
            base="imagenet" if self.base.currentData() == "imagenet" else "bundled",
            auxiliary=_names(self.auxiliary),
            without=_names(self.without),
            steps=self.steps.value() or None,
            seed=self.seed.value(),
            name=self.out.stem,
        )

    @property
    def starts_from_current(self) -> bool:
        chosen = self.engine.currentData(), self.base.currentData()
        return chosen == ("network", "current")

    @property
    def point_order(self) -> list[str]:
        names = _names(self.order)
        if len(set(names)) < len(names):
            raise CephError("Under Options, Point order has a name twice.")
        return names

    @property
    def out(self) -> Path:
        name = self.name.text().strip().removesuffix(SUFFIX)
        if re.search(r'[\\/:*?"<>|]', name):
            raise CephError("Under Options, Name must do as a file's name.")
        documents = QStandardPaths.StandardLocation.DocumentsLocation
        usual = Path(QStandardPaths.writableLocation(documents), _MODELS_FOLDER)
        return (self.folder.path or usual) / f"{name or 'my-model'}{SUFFIX}"

    def _create_choosers(self) -> None:
        self.folder = PathChooser(
            f"Documents/{_MODELS_FOLDER}",
            "Another folder\u2026",
            lambda: QFileDialog.getExistingDirectory(self, "Save models in"),
            "Where the new model is saved",
            "recent/model folders",
        )
        last = settings.recall(_FOLDER_KEY, "")
        self.folder.display(Path(last) if last else None)
        self.folder.chosen.connect(
            lambda: settings.remember(_FOLDER_KEY, str(self.folder.path or ""))
        )
        self.study = PathChooser(
            "Not known",
            "From a study's table\u2026",
            lambda: ask_for_study(self),
            "A table with the columns image and patient. A patient's images are "
            "then all learnt from, or all held out.",
        )
        self.pixel = QDoubleSpinBox()
        self.pixel.setDecimals(4)
        self.pixel.setRange(0, 1000)
        self.pixel.setSingleStep(0.01)
        self.pixel.setSuffix(" mm")
        self.pixel.setSpecialValueText("Each image's own")
        self.pixel.setToolTip(
            "One pixel size for the errors on all images. Not stored."
        )

    def _on_engine(self) -> None:
        network = self.engine.currentData() == "network"
        shown = {self.base: network, self.steps: network, self.preset: not network}
        for field, visible in shown.items():
            self._form.setRowVisible(field, visible)


def _choice(entries: dict[str, str], tooltip: str) -> QComboBox:
    box = Chooser(tooltip)
    for text, value in entries.items():
        box.addItem(text, value)
    return box


def _number(highest: int, tooltip: str, zero: str = "") -> QSpinBox:
    box = QSpinBox()
    box.setRange(0, highest)
    box.setSpecialValueText(zero)
    box.setToolTip(tooltip)
    return box


def _text(placeholder: str, tooltip: str) -> QLineEdit:
    line = QLineEdit()
    line.setPlaceholderText(placeholder)
    line.setToolTip(tooltip)
    return line


def _names(line: QLineEdit) -> list[str]:
    return standard_names(filter(str.strip, re.split("[,;\t\n]", line.text())))
