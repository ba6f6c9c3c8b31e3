"""Make the sample image: training images warped to their mean shape, and averaged.

Usage: make_sample.py IMAGES LABELS...
"""

import sys

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import RBFInterpolator

import napari_ceph as ceph
from napari_ceph.landmarks.border import content_box
from napari_ceph.landmarks.geometry import Pose, fit_pose, mean_shape
from napari_ceph.landmarks.training_set import Subject
from napari_ceph.sample import SAMPLE_FILE

MM_PER_PIXEL = 0.16
WIDTH, HEIGHT = 1180, 1300
SHAPE_CENTRE = 560 + 740j
GRID = 10
RULER_LEFT, RULER_TOP, RULER_MM = 985, 60, 45
CAPTION = (
    "Synthetic image. It shows no person.\n"
    "The average of {count} radiographs, with a drawn ruler.\n"
    "Made from the Aariz data set (Khalid et al., 2025)."
)


def as_xy(points):
    return np.column_stack([points.real.ravel(), points.imag.ravel()])


def warp(subject, points, target):
    """The subject on the canvas, and a weight that fades out towards its frame."""
    known = np.isfinite(points)
    rows, columns = np.indices((HEIGHT // GRID, WIDTH // GRID)) * GRID + (GRID - 1) / 2
    # Smoothing keeps two cusps a millimetre apart from folding the image.
    spline = RBFInterpolator(as_xy(target[known]), as_xy(points[known]), smoothing=300)
    source = spline(as_xy(columns + 1j * rows)).reshape(*rows.shape, 2)
    source = cv2.resize(source.astype(np.float32), (WIDTH, HEIGHT))
    box = content_box(subject.pixels)
    place = source[..., 0] + 1j * source[..., 1]
    low, high = place - box.low, box.high - place
    depth = np.min([low.real, low.imag, high.real, high.imag], axis=0)
    weight = np.clip((depth * subject.mm_per_pixel - 5) / 25, 0, 1) ** 2
    grey = cv2.remap(subject.pixels.astype(np.float32), source, None, cv2.INTER_CUBIC)
    face = grey[450:1050, 250:900]
    return (grey - face.mean()) / face.std(), weight


def ghost_rulers(nasion):
    """A soft mask of the air before the forehead, where the real rulers blur."""
    outline = nasion + np.array(
        [22 + 5j, 8 - 150j, -25 - 300j, -95 - 450j, 900 - 450j, 900 + 60j, 90 + 60j]
    )
    mask = np.zeros((HEIGHT, WIDTH), np.float32)
    cv2.fillPoly(mask, [as_xy(outline).round().astype(np.int32)], 1)
    return cv2.GaussianBlur(mask, (0, 0), 12)


def average(subjects):
    names = list(max(subjects, key=lambda subject: len(subject.labelled)).labelled)
    shapes = np.array([subject.points(names) for subject in subjects])
    mean = mean_shape(shapes)
    sizes = [
        fit_pose(mean, shape).size * subject.mm_per_pixel
        for shape, subject in zip(shapes, subjects, strict=True)
    ]
    target = Pose(np.mean(sizes) / MM_PER_PIXEL, SHAPE_CENTRE).apply(mean)
    total = weights = 0
    for subject, points in zip(subjects, shapes, strict=True):
        grey, weight = warp(subject, points, target)
        total, weights = total + grey * weight, weights + weight
    # Where few images reach, the picture fades to air rather than show one of them.
    air = np.percentile((total / np.maximum(weights, 1))[weights > 50], 2)
    grey = (total + 10 * air) / (weights + 10)
    nasion = target[names.index("N'")]
    clear_air = grey[round(nasion.imag) + 90, round(nasion.real) + 220]
    grey += (clear_air - grey) * ghost_rulers(nasion)
    grey += 1.2 * (grey - cv2.GaussianBlur(grey, (0, 0), 9))
    return np.clip(20 + 215 * (grey - air) / (np.percentile(grey, 99.9) - air), 0, 255)


def draw_ruler(grey):
    """A bright bar with dark marks every millimetre, longer every five."""
    fine = 8
    bar = np.zeros((400 * fine, 70), np.float32)
    bar[: round((RULER_TOP + (RULER_MM + 6) / MM_PER_PIXEL) * fine), 5:60] = 1
    for mm in range(RULER_MM + 1):
        middle = (RULER_TOP + mm / MM_PER_PIXEL) * fine
        length = 24 if mm % 5 else 40
        bar[round(middle - fine) : round(middle + fine), 5 : 5 + length] = 0.3
    bar = cv2.resize(bar, (70, 400), interpolation=cv2.INTER_AREA)
    grey[:400, RULER_LEFT : RULER_LEFT + 70] += 130 * cv2.GaussianBlur(bar, (0, 0), 0.6)


def main(images, *labels):
    subjects = [Subject.of(file.load()) for file in ceph.find_labelled(images, labels)]
    grey = average(subjects)
    draw_ruler(grey)
    picture = Image.fromarray(grey.clip(0, 255).round().astype(np.uint8))
    ImageDraw.Draw(picture).multiline_text(
        (20, 70),
        CAPTION.format(count=len(subjects)),
        fill=0,
        font=ImageFont.load_default(20),
    )
    picture.save(SAMPLE_FILE, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
