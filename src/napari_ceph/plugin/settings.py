"""What the widgets remember between sessions: choices and paths, never contents."""

import json
import os
from typing import Any, TypeVar

from qtpy.QtCore import QSettings
from qtpy.QtWidgets import QCheckBox, QComboBox

SETTINGS_VARIABLE = "NAPARI_CEPH_SETTINGS"

Value = TypeVar("Value")


def recall(key: str, default: Value) -> Value:
    """What was stored, unless it is not of the default's type."""
    try:
        value = json.loads(_settings().value(key))
    except (TypeError, ValueError):
        return default
    return value if isinstance(value, type(default)) else default


def remember(key: str, value: Any) -> None:
    _settings().setValue(key, json.dumps(value))


def keep(control: QCheckBox | QComboBox, key: str) -> None:
    """Set a control as the user last left it, and remember what they do with it."""
    if isinstance(control, QCheckBox):
        control.setChecked(recall(key, control.isChecked()))
        control.toggled.connect(lambda on: remember(key, on))
    else:
        control.setCurrentText(recall(key, control.currentText()))
        control.currentTextChanged.connect(lambda text: remember(key, text))


def _settings() -> QSettings:
    ini = QSettings.Format.IniFormat
    if file := os.environ.get(SETTINGS_VARIABLE):
        return QSettings(file, ini)
    return QSettings(ini, QSettings.Scope.UserScope, "napari-ceph", "napari-ceph")
