"""The one table of review commands and their keys. napari uses none of the letters."""

from functools import partial

from napari_ceph.plugin.keys import REDO, UNDO, Command
from napari_ceph.plugin.widgets.review.browser import Browser
from napari_ceph.plugin.widgets.review.editor import Editor

_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_BIG_NUDGE = 5


def commands(editor: Editor, browser: Browser) -> dict[str, Command]:
    def accept_image() -> None:
        if editor.accept_image() and browser.entry_of(editor.record):
            browser.go_to_unreviewed()

    return {
        "previous image": Command(
            "\u25c0", ("PageUp", ","), "Previous image", partial(browser.step, -1)
        ),
        "next image": Command(
            "\u25b6", ("PageDown", "."), "Next image", partial(browser.step, 1)
        ),
        "doubtful": Command(
            "Next doubtful (N)",
            ("N",),
            "Zoom to the next doubtful point",
            editor.next_doubtful,
        ),
        "accept": Command(
            "Accept (K)",
            ("K",),
            "Keep this point, and go on",
            editor.accept,
            repeats=False,
        ),
        "accept image": Command(
            "Accept image (Shift+K)",
            ("Shift-K",),
            "Accept all points, lock the image, and open the next",
            accept_image,
            repeats=False,
        ),
        "reopen": Command(
            "Reopen for editing (U)", ("U",), "Unlock this image", editor.reopen
        ),
        "place": Command(
            "Place (G)", ("G",), "Put this landmark where you click next", editor.place
        ),
        "skip": Command(
            "Skip (J)", ("J",), "Skip to the next landmark", partial(editor.step, 1)
        ),
        "back": Command(
            "Back", ("Shift-J",), "Previous landmark", partial(editor.step, -1)
        ),
        "not visible": Command(
            "Not visible (H)",
            ("H",),
            "Mark this landmark as not visible",
            editor.mark_not_visible,
            repeats=False,
        ),
        "whole": Command("Whole", ("W",), "Show the whole head", editor.show_whole),
        "undo": Command(
            "Undo", UNDO, "Undo the last change of a point or the scale", editor.undo
        ),
        "redo": Command("Redo", REDO, "Redo", editor.redo),
    }


def nudges(editor: Editor) -> list[Command]:
    return [
        Command("", (shift + key,), "", partial(editor.nudge, x * size, y * size))
        for shift, size in (("", 1), ("Shift-", _BIG_NUDGE))
        for key, (x, y) in _ARROWS.items()
    ]


def key_help(table: dict[str, Command]) -> str:
    nudge = f"Nudge the point by a pixel, or by {_BIG_NUDGE} with Shift (arrow keys)"
    return "\n".join([*(command.tooltip for command in table.values()), nudge])
