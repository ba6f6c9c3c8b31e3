"""The list of analyses: the bundled ones, and the user's own files."""

from contextlib import suppress
from pathlib import Path

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QFileDialog

from napari_ceph.analysis.definitions import (
    SUFFIX,
    Analysis,
    load_analyses,
    load_analysis,
)
from napari_ceph.errors import CephError
from napari_ceph.plugin import settings

_KEY = "analyse/analysis"


class AnalysisChooser(QComboBox):
    chosen = Signal()
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.analyses = load_analyses(None)
        self._files: dict[str, Path] = {}
        self.analysis: Analysis = self.analyses[0]
        self.addItems([*(each.title for each in self.analyses), "Your own file\u2026"])
        self.setMaxVisibleItems(20)
        self.setMinimumWidth(60)
        self.setToolTip(self.analysis.about)
        self.currentIndexChanged.connect(self._on_index)
        self.activated.connect(self._on_activated)
        self._restore(settings.recall(_KEY, ""))

    def add_file(self, path: Path) -> None:
        """Read a file and choose it. Reading it again replaces the earlier version."""
        analysis = load_analysis(path)
        self._files[analysis.name] = path.absolute()
        names = [each.name for each in self.analyses]
        index = names.index(analysis.name) if analysis.name in names else len(names)
        if index == len(names):
            self.insertItem(index, "")
        self.analyses[index : index + 1] = [analysis]
        self.setItemText(index, analysis.title)
        self.setCurrentIndex(index)
        self._on_index(index)

    def _restore(self, choice: str) -> None:
        """`choice` is a bundled analysis's name, or the path of the user's own."""
        names = [each.name for each in self.analyses]
        if choice in names:
            self.setCurrentIndex(names.index(choice))
        elif choice:
            with suppress(CephError):
                self.add_file(Path(choice))

    def _on_index(self, index: int) -> None:
        if 0 <= index < len(self.analyses):
            self.analysis = self.analyses[index]
            self.setToolTip(self.analysis.about or self.analysis.title)
            name = self.analysis.name
            settings.remember(_KEY, str(self._files.get(name, name)))
            self.chosen.emit()

    def _on_activated(self, index: int) -> None:
        if index < len(self.analyses):
            return
        self.setCurrentIndex(self.analyses.index(self.analysis))
        kind = f"Analyses (*{SUFFIX})"
        name = QFileDialog.getOpenFileName(self, "Choose an analysis", filter=kind)[0]
        try:
            if name:
                self.add_file(Path(name))
        except CephError as error:
            self.failed.emit(str(error))
