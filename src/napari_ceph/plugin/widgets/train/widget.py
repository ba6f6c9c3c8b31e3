"""The Train model widget."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qtpy.QtCore import QEvent, QTimer
from qtpy.QtWidgets import (
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
)

from napari_ceph.errors import CephError
from napari_ceph.landmarks.label_checks.inspection import Inspection
from napari_ceph.landmarks.recipe import Progress
from napari_ceph.landmarks.time_left import TimeLeft
from napari_ceph.plugin.widgets.base import DockedWidget
from napari_ceph.plugin.widgets.parts import Notice, enable
from napari_ceph.plugin.widgets.train import work
from napari_ceph.plugin.widgets.train.job import Job
from napari_ceph.plugin.widgets.train.options import Options
from napari_ceph.plugin.widgets.train.panels import LabelsPage, ResultPage

if TYPE_CHECKING:
    from napari import Viewer

NO_LABELS = "Open labelled images, or add a folder of them."
_FOREST_ONLY = (
    'The network needs PyTorch: install the "train" extra, as the README shows, '
    "and restart."
)
_RUNNING = "Wait for the run to end, or cancel it."
_POLL_MS = 100


class TrainWidget(DockedWidget):
    """Check the labels, train in the background, compare, and switch models."""

    tab = "Train"
    _job: Job | None = None

    def __init__(self, napari_viewer: "Viewer") -> None:
        super().__init__(napari_viewer)
        self._finish: Callable[[Any], None] = lambda result: None
        self._doubts_shown: set[str] = set()
        self._time_left = TimeLeft()
        self.labels = LabelsPage(self._viewer, self._keeper)
        self.options = Options()
        self.result = ResultPage(self._keeper)
        self._create_controls()
        self._poll = QTimer(self)
        self._poll.timeout.connect(self._on_poll)
        self.check_button.clicked.connect(lambda: self._inspect(then_train=False))
        self.train_button.clicked.connect(lambda: self._inspect(then_train=True))
        self.undocked.connect(self.cancel)
        self.cancel_button.clicked.connect(self.cancel)
        self.result.save.clicked.connect(self._on_save_elsewhere)
        self.labels.sources.changed.connect(self._refresh)
        self._refresh()

    @property
    def busy(self) -> bool:
        return self._job is not None

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._say("Cancelling\u2026")
            self._refresh()

    def closeEvent(self, event: QEvent) -> None:
        self.cancel()

    def _create_controls(self) -> None:
        self.pages = QTabWidget()
        self.pages.addTab(self.labels, "Labels")
        self.pages.addTab(self.options, "Options")
        self.pages.addTab(self.result, "Result")
        self.engine_note = Notice(_FOREST_ONLY)
        self.check_button = QPushButton("Check labels")
        self.train_button = QPushButton()
        self.cancel_button = QPushButton("Cancel")
        self.progress = QProgressBar()
        self.progress.setTextVisible(False)
        engine, buttons = QHBoxLayout(), QHBoxLayout()
        engine.addWidget(QLabel("Engine"))
        engine.addWidget(self.options.engine, 1)
        for button in (self.check_button, self.train_button, self.cancel_button):
            buttons.addWidget(button)
        layout = QVBoxLayout(self)
        layout.addWidget(self.pages, 1)
        layout.addLayout(engine)
        layout.addWidget(self.engine_note)
        layout.addLayout(buttons)
        layout.addWidget(self.progress)
        layout.addWidget(self.status)
        self.engine_note.setVisible(not self.options.has_pytorch)

    def _request(self) -> work.Request:
        options, current = self.options, self._keeper.model_path
        return work.Request(
            layers=self.labels.sources.layer_labels(),
            folders=self.labels.sources.folders,
            order=options.point_order,
            mm_per_pixel=options.pixel.value() or None,
            study=options.study.path,
            recipe=options.recipe,
            base_file=current if options.starts_from_current else None,
            current_file=current,
            out=options.out,
        )

    def _inspect(self, *, then_train: bool) -> None:
        """Labels are read afresh each time, so no correction is ever missed."""
        self.labels.findings.clear()
        with self.status.reporting():
            request = self._request()
            finish = partial(self._on_inspected, request if then_train else None)
            self._start(partial(work.check, request), finish)

    def _on_inspected(self, request: work.Request | None, found: Inspection) -> None:
        self.labels.findings.present(found)
        self.pages.setCurrentWidget(self.labels)
        doubts = {each.text for each in found.findings if each.level == "doubt"}
        unseen, self._doubts_shown = doubts - self._doubts_shown, doubts
        if found.data is None:
            self._doubts_shown = set()  # There is no training anyway past a fault.
            self.status.warn("Training cannot start: see above.")
        elif request is None or unseen:
            doubtful = "Correct what is listed above, or train anyway."
            self._say(doubtful if doubts else "Ready to train.")
        else:
            self.result.curve.clear()
            self.pages.setCurrentWidget(self.result)
            self._start(partial(work.train, request, found.data), self._on_trained)

    def _on_trained(self, trained: work.Trained) -> None:
        self.result.present(trained)
        self.pages.setCurrentWidget(self.result)
        if trained.path:
            self._say(f"Saved as {trained.path.name}, in {trained.path.parent.name}.")
            self.status.setToolTip(str(trained.path))
        else:
            self.status.warn(f"Not saved. {trained.failure}")

    def _on_save_elsewhere(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Save the model in")
        if folder and (trained := self.result.trained):
            with self.status.reporting():
                self._on_trained(trained.saved_as(Path(folder, self.options.out.name)))

    def _start(
        self, task: Callable[[Progress], Any], finish: Callable[[Any], None]
    ) -> None:
        job = self._job = Job(task)
        self.destroyed.connect(job.cancel)
        self._finish, self._time_left = finish, TimeLeft()
        self.progress.setRange(0, 0)
        self._say("Starting\u2026")
        self._poll.start(_POLL_MS)
        self._refresh()

    def _on_poll(self) -> None:
        if (job := self._job) is None:
            return
        running, steps = job.running, job.new_steps()
        for step in steps:
            self.result.curve.add(step)
        if steps and not job.cancelled:
            self._say(self._time_left.describe(steps[-1]))
            self.progress.setRange(0, steps[-1].total)
            self.progress.setValue(steps[-1].done)
        if not running:
            self._poll.stop()
            self._job = None
            self.destroyed.disconnect(job.cancel)
            try:
                self._conclude(job)
            finally:
                self._refresh()

    def _conclude(self, job: Job) -> None:
        # A model that was saved before the cancellation arrived is still shown.
        if job.cancelled and not isinstance(job.result, work.Trained):
            self._say("Cancelled. No model was changed.")
        elif job.error is None:
            self._finish(job.result)
        elif isinstance(job.error, CephError):
            self.status.warn(str(job.error))
        else:
            self.status.warn(f"Training failed: {job.error!r}")
            raise job.error

    def _say(self, text: str) -> None:
        self.status.setToolTip("")
        self.status.say(text)

    def _refresh(self) -> None:
        empty, busy = self.labels.sources.is_empty, self.busy
        running = _RUNNING if busy else ""
        for button, purpose in (
            (self.check_button, "Say what the labels hold, and what seems wrong"),
            (self.train_button, "Check the labels, then train a new model on them"),
        ):
            button.setVisible(not busy)
            enable(button, NO_LABELS if empty else running, purpose)
        self.train_button.setText("Train anyway" if self._doubts_shown else "Train")
        self.cancel_button.setVisible(busy)
        stopping = "It is stopping" if self._job and self._job.cancelled else ""
        enable(self.cancel_button, stopping, "Stop. Earlier models stay as they are.")
        self.progress.setVisible(busy)
        enable(self.options, running, "")
        enable(self.options.engine, running, "The kind of model to train")
        if self.status.text() in ("", NO_LABELS):
            self._say(NO_LABELS if empty else "")
