"""Where the user left off in each folder, kept in their own settings."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from qtpy.QtCore import QSettings

SETTINGS_VARIABLE = "NAPARI_CEPH_SETTINGS"
_KEY = "review/visits"
_MOST_FOLDERS = 20


@dataclass
class Visit:
    """`folder` is the tracings folder in use, and `known` has all that have been."""

    root: str
    folder: str | None = None
    known: list[str] = field(default_factory=list)
    image: str = ""


def visits() -> list[Visit]:
    """The latest first."""
    try:
        return [Visit(**each) for each in json.loads(_settings().value(_KEY, "[]"))]
    except (TypeError, ValueError):
        return []


def recall(root: Path) -> Visit:
    return next((each for each in visits() if each.root == str(root)), Visit(str(root)))


def remember(root: Path, folder: Path | None, image: str) -> None:
    visit = recall(root)
    visit.folder, visit.image = str(folder) if folder else None, image
    if visit.folder and visit.folder not in visit.known:
        visit.known.append(visit.folder)
    latest = [visit, *(each for each in visits() if each.root != visit.root)]
    _settings().setValue(_KEY, json.dumps([*map(asdict, latest[:_MOST_FOLDERS])]))


def _settings() -> QSettings:
    ini = QSettings.Format.IniFormat
    if file := os.environ.get(SETTINGS_VARIABLE):
        return QSettings(file, ini)
    return QSettings(ini, QSettings.Scope.UserScope, "napari-ceph", "napari-ceph")
