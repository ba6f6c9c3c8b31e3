"""Where the user left off in each folder."""

from dataclasses import asdict, dataclass
from pathlib import Path

from napari_ceph.plugin import settings

_KEY = "review/visits"
_MOST_FOLDERS = 20


@dataclass
class Visit:
    """`folder` is the tracings folder, and `image` the one that was on show."""

    root: str
    folder: str | None = None
    image: str = ""


def visits() -> list[Visit]:
    """The latest first."""
    stored: list[dict] = settings.recall(_KEY, [])
    try:
        return [Visit(**each) for each in stored]
    except TypeError:
        return []


def recall(root: Path) -> Visit:
    return next((each for each in visits() if each.root == str(root)), Visit(str(root)))


def remember(root: Path, folder: Path | None, image: str) -> None:
    visit = Visit(str(root), str(folder) if folder else None, image)
    latest = [visit, *(each for each in visits() if each.root != visit.root)]
    settings.remember(_KEY, [*map(asdict, latest[:_MOST_FOLDERS])])
