"""The line under the tabs, which says what to do next."""

from napari_ceph.plugin.widgets.base import NO_FILE, scale_doubt
from napari_ceph.review import edits
from napari_ceph.review.record import Record
from napari_ceph.wording import listed


def describe(
    record: Record | None, has_image: bool, waiting: bool, to_place: list[str]
) -> str:
    if not has_image:
        return "Open a folder, or drop an image on the window."
    if waiting:
        return "Detecting\u2026"
    lines = [_next_step(record, to_place)]
    if record and record.file is None:
        lines.append(NO_FILE)
    elif record and (doubt := scale_doubt(record)):
        lines.append(doubt)
    elif record and record.tracing.landmarks and record.tracing.scale is None:
        lines.append("No scale: see Calibrate ruler.")
    return " ".join(lines)


def _next_step(record: Record | None, to_place: list[str]) -> str:
    if record and record.tracing.reviewed:
        return "Reviewed, and locked. U reopens it."
    if record and record.to_place:
        return (
            f"Click to place {record.to_place[0]}. J skips it, H marks it not visible."
        )
    if record is None or not record.tracing.landmarks:
        return "Choose a landmark in the list, and click to place it."
    if doubts := edits.doubtful(record.tracing):
        return f"Doubtful points: {len(doubts)}. N goes to the next, K accepts it."
    if to_place:
        return f"Still to place: {listed(to_place)}. N goes to the next."
    return "No doubtful point. Shift+K accepts the image."
