"""The Landmarks tab: the list, the current landmark's definition, and the buttons."""

from dataclasses import dataclass
from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QComboBox, QLabel, QVBoxLayout, QWidget

from napari_ceph import landmark_sets, style
from napari_ceph.plugin.keeper import TracingKeeper
from napari_ceph.plugin.keys import Attempt, Command
from napari_ceph.plugin.widgets.base import NO_IMAGE
from napari_ceph.plugin.widgets.parts import Notice
from napari_ceph.plugin.widgets.review.controls import button, command_button, row_of
from napari_ceph.plugin.widgets.review.dialogs import SetDialog
from napari_ceph.plugin.widgets.review.editor import NO_LANDMARK, Editor
from napari_ceph.plugin.widgets.review.locator import Locator
from napari_ceph.plugin.widgets.review.table import Column, Table
from napari_ceph.review import edits
from napari_ceph.review.record import LOCKED, Record

_BUTTON_ROWS = (
    ("doubtful", "accept"),
    ("place", "skip", "not visible"),
    ("undo", "redo", "accept image", "reopen"),
)
_ON_A_LANDMARK = ("accept", "place", "not visible")
_HINT = "Click a row or a point to see its definition. The arrow keys nudge it."
_MODELS, _ISBI, _OWN = "The model's", "ISBI 2015 (19)", "My own\u2026"


@dataclass(frozen=True)
class Row:
    name: str
    state: str = edits.state_of(None)
    radius: str = ""
    look: style.Look | None = None


_COLUMNS = (
    Column("Landmark", "", lambda row: row.name),
    Column("State", "", lambda row: row.state, "doubtful, moved", lambda row: row.look),
    Column(
        "90 % within",
        "The radius that holds the true point nine times in ten",
        lambda row: row.radius,
        "90 % within",
    ),
)


class LandmarkPanel(QWidget):
    def __init__(
        self,
        keeper: TracingKeeper,
        editor: Editor,
        commands: dict[str, Command],
        attempt: Attempt,
    ) -> None:
        super().__init__()
        self._keeper, self._editor, self._attempt = keeper, editor, attempt
        self.set = QComboBox()
        self.set.addItems([_MODELS, _ISBI, _OWN])
        self.set.setToolTip("The landmarks to label in this tracings folder")
        self.set.textActivated.connect(
            lambda text: attempt(partial(self._choose, text))
        )
        hint = "Add landmarks of your own to the set"
        self.add = button("Add\u2026", hint, self._ask_additions, attempt)
        self.table = Table(_COLUMNS, lambda row: landmark_sets.title(row.name) or "")
        self.table.picked.connect(lambda row: attempt(partial(editor.go_to, row.name)))
        self.locator = Locator(keeper)
        self.definition = Notice()
        self.definition.setFixedHeight(self.locator.height())
        self.definition.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.buttons = {
            name: command_button(commands[name], attempt)
            for row in _BUTTON_ROWS
            for name in row
        }
        self.box = QVBoxLayout(self)
        self.box.setContentsMargins(4, 4, 4, 4)
        self.box.setSpacing(4)
        self.box.addLayout(row_of(QLabel("Set"), self.set, self.add, wide=self.set))
        self.box.addWidget(self.table, 1)
        self.box.addLayout(row_of(self.locator, self.definition, wide=self.definition))
        for row in _BUTTON_ROWS:
            self.box.addLayout(row_of(*(self.buttons[name] for name in row)))

    def use_set(self, landmarks: dict[str, str] | None) -> None:
        """Label these landmarks, with their definitions, or else the model's."""
        self._change_round(landmarks=landmarks or None)

    def use_additions(self, added: dict[str, str]) -> None:
        new = [name for name in added if name not in self._editor.names]
        self._change_round(added=added)
        if new and self._editor.names:
            self._editor.go_to(new[0])

    def refresh(self, has_image: bool, shows_moves: bool) -> None:
        editor, settings = self._editor, self._keeper.workspace.round
        record, names, current = editor.record, editor.names, editor.current
        unit = style.unit_of(record.tracing) if record else 1
        rows = [_row(name, record, unit, shows_moves) for name in names]
        self.table.show_rows(rows, names.index(current) if current in names else None)
        own = list(settings.landmarks or ())
        is_isbi = own == landmark_sets.isbi_names()
        self.set.setCurrentText(_ISBI if is_isbi else _OWN if own else _MODELS)
        self.locator.point_at(current)
        self.definition.setText(self._define(current) if current else _HINT * has_image)
        self.locator.setVisible(current is not None)
        locked = bool(record and record.tracing.reviewed)
        missing = dict.fromkeys(
            _ON_A_LANDMARK, LOCKED if locked else "" if current else NO_LANDMARK
        )
        missing["undo"] = "" if record and record.history.done else "Nothing to undo"
        missing["redo"] = "" if record and record.history.undone else "Nothing to redo"
        for name, each in self.buttons.items():
            each.needs(missing.get(name, "") if has_image else NO_IMAGE)
        self.buttons["accept image"].setVisible(not locked)
        self.buttons["reopen"].setVisible(locked)

    def _define(self, name: str) -> str:
        title = landmark_sets.title(name)
        heading = f"{name}: {title}" if title else name
        return f"{heading}\n{self._keeper.workspace.round.definition(name)}"

    def _choose(self, choice: str) -> None:
        own = self._keeper.workspace.round.landmarks
        if choice == _OWN:
            start = own or dict.fromkeys(self._editor.names, "")
            SetDialog(self, "My own landmarks", start, self.use_set).open()
        else:
            names = landmark_sets.isbi_names() if choice == _ISBI else []
            self.use_set(dict.fromkeys(names, ""))

    def _ask_additions(self) -> None:
        added = self._keeper.workspace.round.added
        SetDialog(self, "Further landmarks", added, self.use_additions).open()

    def _change_round(self, **changes: object) -> None:
        workspace, editor = self._keeper.workspace, self._editor
        self._attempt(partial(workspace.change_round, **changes))
        if record := editor.record:
            with self._keeper.changing(record):
                record.want(workspace.round.wanted)
            if editor.current not in (None, *editor.names) or record.to_place:
                editor.begin()
        self._keeper.changed.emit()


def _row(name: str, record: Record | None, unit: float, shows_moves: bool) -> Row:
    landmark = record.tracing.landmarks.get(name) if record else None
    if record is None or landmark is None:
        return Row(name)
    state, radius, scale = edits.state_of(landmark), "", record.tracing.scale
    if shows_moves and name in record.moved:
        state += ", moved"
    if (pixels := landmark.radius_px) and not landmark.checked:
        radius = (
            f"{pixels * scale.mm_per_pixel:.1f} mm" if scale else f"{pixels:.0f} px"
        )
    look = style.look_of(landmark, unit) if landmark.xy or landmark.checked else None
    return Row(name, state, radius, look)
