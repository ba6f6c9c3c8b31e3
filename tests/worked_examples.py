"""Two published sets of points, and what they measure."""

import json

import cv2
import numpy as np

from napari_ceph.io.tracing_file import tracing_path
from napari_ceph.landmark_sets import isbi_names
from napari_ceph.tracing import ImageInfo, Landmark, Scale, Tracing

# One annotation of the Aariz set (Khalid et al., 2025), in pixels.
POINTS = {
    "A": (1315, 1086),
    "ANS": (1338, 1048),
    "B": (1333, 1564),
    "Me": (1297, 1733),
    "N": (1183, 508),
    "Or": (1112, 790),
    "Pog": (1348, 1663),
    "PNS": (793, 1138),
    "Pn": (1585, 946),
    "R": (523, 1265),
    "S": (499, 758),
    "Ar": (445, 1061),
    "Co": (449, 980),
    "Gn": (1336, 1707),
    "Go": (593, 1496),
    "Po": (291, 958),
    "LPM": (1189, 1329),
    "LIT": (1371, 1308),
    "LMT": (1147, 1334),
    "UPM": (1177, 1339),
    "UIA": (1288, 1106),
    "UIT": (1400, 1334),
    "UMT": (1119, 1339),
    "LIA": (1288, 1556),
    "Li": (1501, 1369),
    "Ls": (1508, 1212),
    "N'": (1240, 557),
    "Pog'": (1488, 1608),
    "Sn": (1458, 1067),
}
# Lengths are in pixels.
VALUES = {
    "SNA": 82.79,
    "SNB": 78.01,
    "ANB": 4.78,
    "SN-GoGn": 35.93,
    "SN-occlusal": 16.56,
    "U1-NA angle": 13.30,
    "U1-NA distance": 27.65,
    "L1-NB angle": 26.59,
    "L1-NB distance": 73.62,
    "Pog-NB": 0.93,
    "Interincisal": 135.33,
    "Facial angle": 86.57,
    "Angle of convexity": 9.59,
    "A-B plane": -5.97,
    "Y axis": 60.15,
    "Occlusal cant": 8.05,
    "L1-occlusal": 22.02,
    "U1-APog": 70.70,
    "FMA": 30.17,
    "IMPA": 89.90,
    "FMIA": 59.93,
    "A to N-perpendicular": 13.45,
    "Pog to N-perpendicular": -69.90,
    "Midface length": 872.46,
    "Mandible length": 1146.86,
    "Jaw length difference": 274.40,
    "Lower face height": 686.23,
    "U1 to A-vertical": 33.56,
    "Wits, functional": 5.89,
    "Wits, bisecting": 11.32,
    "Saddle angle": 120.18,
    "Articular angle": 151.11,
    "Gonial angle": 127.40,
    "Björk sum": 398.68,
    "Upper gonial": 49.63,
    "Lower gonial": 77.76,
    "Front skull base": 728.26,
    "Rear skull base": 307.77,
    "Ramus height": 459.49,
    "Jaw body length": 742.82,
    "Rear face height": 743.96,
    "Front face height": 1230.29,
    "Jarabak ratio": 60.47,
    "Maxillary depth": 91.30,
    "Facial taper": 63.26,
    "Convexity at A": 48.93,
    "L1-APog distance": 43.23,
    "L1-APog angle": 21.78,
    "ODI": 71.43,
    "APDI": 82.78,
    "Combination factor": 154.20,
    "SN-mandibular": 38.68,
    "SN-palatal": 10.70,
    "Palatal-mandibular": 27.98,
    "SN-FH": 8.51,
    "U1-SN": 96.08,
    "Overjet": 27.35,
    "Overbite": 27.73,
    "Upper lip to E-line": -37.62,
    "Lower lip to E-line": -21.79,
    "Upper lip to Burstone line": 41.89,
    "Lower lip to Burstone line": 26.21,
    "Holdaway H angle": 16.17,
    "Soft facial angle": 91.71,
    "Merrifield Z angle": 75.32,
    "Soft convexity from N'": 160.03,
    "Nasolabial angle, by nose tip": 114.59,
}
# The senior reader's points on image 001 of ISBI 2015 (Wang et al., 2016), in mm.
_ISBI = """83.5 99.6 147.3 102.9 128.9 127.9 60.4 122.8 137.5 165.4 138.6 201.9
133.3 220 126.3 227.2 130.5 225.2 69.4 180.5 146 187 145 186.4 158.8 175.3
156.9 201.3 151.4 162 138.2 231 94.4 150.6 143.6 156.9 66.4 134"""
ISBI_POINTS = dict(
    zip(isbi_names(), np.array(_ISBI.split(), float).reshape(-1, 2), strict=True)
)


def traced(points=POINTS, mm_per_pixel=0.1, *, radius=None, aspect=1, source="ruler"):
    """A person's tracing, or with a `radius` a model's."""
    fields = {"source": "detected" if radius else "placed", "radius_px": radius}
    return Tracing(
        image=ImageInfo(name="head.png", width=1700, height=1900, pixel_aspect=aspect),
        scale=mm_per_pixel and Scale(mm_per_pixel=mm_per_pixel, source=source),
        landmarks=[
            Landmark(name=n, x=x, y=y, **fields) for n, (x, y) in points.items()
        ],
    )


def without(*names):
    return {name: xy for name, xy in POINTS.items() if name not in names}


def mapped(change, points=POINTS):
    """The points after a `change` of complex numbers."""
    moved = {name: change(complex(*xy)) for name, xy in points.items()}
    return {name: (at.real, at.imag) for name, at in moved.items()}


def write_head(path, points=POINTS, source="ruler", scaled=True):
    """A small image of the points at 1 mm a pixel, with its tracing file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.add.outer(np.arange(190), np.arange(170)).astype(np.uint8)
    path.write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
    small = traced(
        mapped(lambda z: z / 10, points), 1 if scaled else None, source=source
    )
    content = small.model_dump(exclude_defaults=True) | {
        "format": "napari-ceph",
        "version": 1,
        "image": {"name": path.name, "width": 170, "height": 190},
    }
    tracing_path(path).write_text(json.dumps(content))
    return path
