"""tpsDig's files: unnamed points with y up from the bottom left, many images a file."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from napari_ceph.io.formats.frame import Frame
from napari_ceph.io.formats.record import Format, Labels, Source, all_names, point
from napari_ceph.io.spreadsheet import is_number
from napari_ceph.tracing import XY, Scale

_FRAME = Frame("bottom-left", "up")
_START = re.compile(r"^[ \t]*LM3?[ \t]*=", re.I | re.M)
_OURS = "napari-ceph "


class _Comment(BaseModel):
    """What the format has no place for, and we therefore keep in a comment."""

    names: list[str]
    scale_unit: str = ""
    scale_source: str = ""


@dataclass
class _Record:
    line: int
    keys: dict[str, str] = field(default_factory=dict)
    rows: list[tuple[int, str]] = field(default_factory=list)


def _claims(source: Source) -> bool:
    is_named = source.path.suffix.lower() == ".tps"
    return is_named or bool(_START.search(source.text[:1000]))


def _records(text: str) -> Iterator[_Record]:
    record = None
    for number, line in enumerate(text.splitlines(), 1):
        key, is_key, value = line.partition("=")
        if is_key and _START.match(line):
            yield from filter(None, [record])
            record = _Record(number)
        if record and is_key:
            record.keys[key.strip().upper()] = value.strip()
        # Rows after any further key belong to curves and outlines.
        elif record and line.strip() and len(record.keys) == 1:
            record.rows.append((number, line))
    yield from filter(None, [record])


def _read(source: Source) -> list[Labels]:
    found = []
    for record in _records(source.text):
        # An ID that is a number only counts the records, often from 0.
        label = record.keys.get("ID", "")
        image = record.keys.get("IMAGE") or ("" if label.isdigit() else label)
        try:
            found.append(_labels(record).replace(image=image))
        except ValueError as error:
            found.append(Labels(image=image, fault=str(error).splitlines()[0]))
    if not found:
        raise source.fault("it has no LM= line, with which a TPS record starts")
    return found


def _labels(record: _Record) -> Labels:
    keys, count = record.keys, len(record.rows)
    if "LM" not in keys:
        raise ValueError(f"line {record.line} starts points in three dimensions")
    if keys["LM"].lstrip("0") != str(count).lstrip("0"):
        cause = f"announces {keys['LM'][:20]} points, and {count} follow"
        raise ValueError(f"line {record.line} {cause}")
    comment = _Comment(names=[""] * count)
    if keys.get("COMMENT", "").startswith(_OURS):
        comment = _Comment.model_validate_json(keys["COMMENT"].removeprefix(_OURS))
    if len(comment.names) != count:
        cause = f"has {count} points, and its comment names {len(comment.names)}"
        raise ValueError(f"the record at line {record.line} {cause}")
    points = list(map(point, comment.names, (_place(*row) for row in record.rows)))
    stated = keys.get("SCALE", "").replace(",", ".")
    size = float(stated) if is_number(stated) else 0
    scale = None
    if size > 0 and comment.scale_unit == "mm":
        stated_scale = {"mm_per_pixel": size, "source": comment.scale_source}
        scale = Scale.model_validate(stated_scale)
    return Labels.of(points, frame=_FRAME, scale=scale, units_per_pixel=size or None)


def _place(number: int, line: str) -> XY | None:
    cells = line.replace(",", ".").split()
    if line.upper().split() in (["NA", "NA"], ["NAN", "NAN"]):
        return None
    try:
        x, y = map(float, cells)
    except ValueError:
        raise ValueError(f"line {number} is not an x y pair: {line[:40]!r}") from None
    return None if x < 0 and y < 0 else (x, y)


def _write(images: Sequence[Labels]) -> str:
    names = all_names(images)
    lines = []
    for number, labels in enumerate(images):
        points = labels.points
        lines.append(f"LM={len(names)}")
        lines += ("{:.5f} {:.5f}".format(*points.get(n, (-1, -1))) for n in names)
        lines += [f"IMAGE={' '.join(labels.image.splitlines())}", f"ID={number}"]
        comment: dict[str, object] = {"names": names}
        # One factor cannot serve pixels that are not square.
        if labels.scale and labels.pixel_aspect == 1:
            lines.append(f"SCALE={labels.scale.mm_per_pixel:.8f}")
            comment |= {"scale_unit": "mm", "scale_source": labels.scale.source}
        lines.append(f"COMMENT={_OURS}{json.dumps(comment)}")
    return "\r\n".join([*lines, ""])


FORMAT = Format(
    "tps", "TPS", (".tps", ".txt"), _claims, _read, _write, _FRAME, many_images=True
)
