"""3D Slicer's point lists. In LPS, x and y run along an image's columns and rows."""

import csv
import io
from collections.abc import Sequence

from pydantic import BaseModel

from napari_ceph.io.formats.frame import Frame
from napari_ceph.io.formats.record import Format, Labels, Source, json_text, point
from napari_ceph.io.tables import Cell, csv_text, plain_text

_FRAME = Frame(unit="spacing")
_TO_LPS = {"LPS": 1, "1": 1, "RAS": -1, "0": -1}
_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/"
    "Markups/Resources/Schema/markups-schema-v1.0.3.json#"
)
_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
_STATUS_FIELD, _DEFINED = 14, "2"

_Position = tuple[float, float, float]


class _ControlPoint(BaseModel):
    label: str = ""
    position: _Position | str | None = None
    positionStatus: str = "defined"


class _Markup(BaseModel):
    type: str
    coordinateSystem: str = "LPS"
    controlPoints: list[_ControlPoint] = []


class _File(BaseModel):
    markups: list[_Markup]


def _labels(points: list[tuple[str, _Position, str]]) -> list[Labels]:
    """From each point's label, position and coordinate system."""
    flat = []
    for label, (x, y, _), system in points:
        if (sign := _TO_LPS.get(system.strip().upper())) is None:
            raise ValueError(f"the coordinate system {system!r} is not LPS or RAS")
        flat.append(point(label, (sign * x, sign * y)))
    depths = [position[2] for _, position, _ in points] or [0]
    return [Labels.of(flat, frame=_FRAME, depth=max(depths) - min(depths))]


def _read_json(source: Source) -> list[Labels]:
    return _labels(
        [
            (each.label, each.position, markup.coordinateSystem)
            for markup in _File.model_validate(source.json).markups
            for each in markup.controlPoints
            if markup.type.strip().lower() == "fiducial"
            and each.positionStatus.strip().lower() == "defined"
            and isinstance(each.position, tuple)
        ]
    )


def _write_json(images: Sequence[Labels]) -> str:
    points = [
        {"id": str(n), "label": name, "position": [*xy, 0], "positionStatus": "defined"}
        for n, (name, xy) in enumerate(images[0].points.items(), 1)
    ]
    markup = {"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": points}
    return json_text({"@schema": _SCHEMA, "markups": [markup]})


def _read_fcsv(source: Source) -> list[Labels]:
    settings = {"coordinatesystem": "RAS", "columns": _COLUMNS}
    points = []
    # Some versions leave a carriage return in the middle of every row.
    text = source.text.replace("\r", "" if "\n" in source.text else "\n")
    rows = csv.reader(io.StringIO(text))
    for cells in (row for row in rows if "".join(row).strip()):
        if cells[0].startswith("#"):
            key, _, value = ",".join(cells).strip("#,").partition("=")
            settings[key.strip().lower()] = value.strip()
        elif cells[_STATUS_FIELD : _STATUS_FIELD + 1] in ([], [""], [_DEFINED]):
            row = dict(zip(settings["columns"].split(",", 20), cells, strict=False))
            try:
                position = (float(row["x"]), float(row["y"]), float(row["z"]))
                label = plain_text(row["label"])
            except (KeyError, ValueError):
                cause = f"line {rows.line_num} has no x, y, z and label"
                raise source.fault(cause) from None
            points.append((label, position, settings["coordinatesystem"]))
    return _labels(points)


def _write_fcsv(images: Sequence[Labels]) -> str:
    rows: list[list[Cell]] = [
        [number, x, y, 0, 0, 0, 0, 1, 1, 1, 0, name, "", ""]
        for number, (name, (x, y)) in enumerate(images[0].points.items(), 1)
    ]
    top = "# Markups fiducial file version = 4.11\r\n# CoordinateSystem = LPS\r\n"
    return f"{top}# columns = {csv_text(_COLUMNS.split(','), rows)}"


MARKUPS = Format(
    "slicer",
    "3D Slicer markups",
    (".mrk.json", ".json"),
    lambda source: source.lists("markups", "type"),
    _read_json,
    _write_json,
    _FRAME,
)
FCSV = Format(
    "fcsv", "3D Slicer fiducials", (".fcsv",), bool, _read_fcsv, _write_fcsv, _FRAME
)
