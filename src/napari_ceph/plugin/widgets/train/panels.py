"""The Labels and Result pages of the widget."""

from pathlib import Path

from napari.components import ViewerModel
from qtpy.QtWidgets import QFileDialog, QMenu, QPushButton, QVBoxLayout, QWidget

from napari_ceph.landmarks.comparison import NOTHING_HELD_OUT
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.widgets.parts import Notice, enable
from napari_ceph.plugin.widgets.train.curve import Curve
from napari_ceph.plugin.widgets.train.reports import ErrorTable, Findings
from napari_ceph.plugin.widgets.train.source_list import SourceList
from napari_ceph.plugin.widgets.train.work import Trained

_NEXT = "Detect all, in Label and review, now traces the unreviewed images with it."


class LabelsPage(QWidget):
    """Where the labels come from, and what the checks say of them."""

    def __init__(self, viewer: ViewerModel, keeper: TracingKeeper) -> None:
        super().__init__()
        self.sources = SourceList(viewer, keeper)
        self.findings = Findings()
        self.add = QPushButton("Add a folder of images")
        self.add.setToolTip("For a second reader, add the same images again")
        menu = QMenu(self)
        menu.addAction("With their tracing files\u2026", lambda: self._ask(None))
        menu.addAction("With a folder of labels\u2026", lambda: self._ask("folder"))
        menu.addAction("With one file of labels\u2026", lambda: self._ask("file"))
        self.add.setMenu(menu)
        self._last = ""
        layout = QVBoxLayout(self)
        layout.addWidget(self.sources, 2)
        layout.addWidget(self.add)
        layout.addWidget(self.findings, 3)

    def _ask(self, labels_in: str | None) -> None:
        images = QFileDialog.getExistingDirectory(self, "Choose the images", self._last)
        if not images:
            return
        self._last, labels, near = images, None, str(Path(images).parent)
        if labels_in == "folder":
            labels = QFileDialog.getExistingDirectory(self, "Choose their labels", near)
        elif labels_in == "file":
            labels = QFileDialog.getOpenFileName(self, "Choose their labels", near)[0]
        if labels != "":
            self.sources.add_folder(Path(images), Path(labels) if labels else None)


class ResultPage(QWidget):
    """The run's curve, the last model's errors, and the switch to that model."""

    def __init__(self, keeper: TracingKeeper) -> None:
        super().__init__()
        self._keeper = keeper
        self.trained: Trained | None = None
        self.curve = Curve()
        self.verdict = Notice()
        self.errors = ErrorTable()
        self.use = QPushButton()
        self.save = QPushButton("Save it in another folder\u2026")
        self.save.setToolTip("The model is lost unless it is saved")
        layout = QVBoxLayout(self)
        for part in (self.curve, self.verdict, self.errors, self.save, self.use):
            layout.addWidget(part)
        self.next_step = Notice(_NEXT)
        layout.addWidget(self.next_step)
        self.use.clicked.connect(self._on_use)
        keeper.model_changed.connect(self._refresh)
        self._refresh()

    def present(self, trained: Trained) -> None:
        self.trained, comparison = trained, trained.comparison
        self.errors.present(comparison)
        # It stays on show during the next run, so it says which model it is about.
        name = trained.path.stem if trained.path else "Not saved"
        verdict = comparison.verdict if comparison else NOTHING_HELD_OUT
        self.verdict.setText(f"{name}\n{verdict}")
        self._refresh()

    def _on_use(self) -> None:
        if self.trained and self.trained.path:
            self._keeper.use_model(self.trained.path)

    def _refresh(self) -> None:
        path = self.trained.path if self.trained else None
        in_use = path is not None and path.absolute() == self._keeper.model_path
        self.verdict.setVisible(self.trained is not None)
        self.save.setVisible(self.trained is not None and path is None)
        self.use.setText("This model is in use" if in_use else "Use this model")
        missing = _NEXT if in_use else "" if path else "Train a model first"
        enable(self.use, missing, f"Detect with {path} in every widget")
        self.next_step.setVisible(in_use)
