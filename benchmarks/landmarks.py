"""The landmarks: with and without the game, by device, and on changed images."""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from common import aariz, aariz_index, index, isbi
from PIL import Image
from sklearn.metrics import roc_auc_score

import napari_ceph as ceph
from napari_ceph.cores import side_by_side
from napari_ceph.evaluation import Figures
from napari_ceph.io.labels import Example
from napari_ceph.landmarks.orientation import ORIENTATIONS
from napari_ceph.overlay import draw_overlay

READERS_AGREE_MM = 4


def report(name, errors):
    f = Figures.of(errors)
    rates = " / ".join(f"{rate:.1f}" for rate in f.sdr.values())
    print(
        f"{name:32} MRE {f.mre_mm:.3f} SD {f.sd_mm:.2f} mm  SDR {rates} %  "
        f"over 10 mm: {f.over_10_mm} of {f.points}  missed: {f.missed}  "
        f"in radius {f.inside_radius:.1f} %  flagged {f.flagged:.1f} %",
        flush=True,
    )


def moved(example, pixels, matrix):
    points = example.truth.checked_points
    reading = {name: tuple((matrix @ [*xy, 1])[:2]) for name, xy in points.items()}
    return Example(ceph.Cephalogram(pixels), [reading], example.scale)


def turned(example, rng):
    turn = ORIENTATIONS[rng.integers(1, len(ORIENTATIONS))]
    pixels = example.image.pixels
    return moved(example, turn.apply(pixels), turn.matrix(pixels.shape))


def bordered(example, rng):
    pixels = example.image.pixels
    margins = (rng.uniform(0.2, 1, (2, 2)) * max(pixels.shape)).astype(int)
    pixels = np.pad(pixels, margins, constant_values=rng.choice([0, 128, 255]))
    return moved(example, pixels, np.column_stack([np.eye(2), margins[::-1, 0]]))


def covered(example, rng):
    """Three discs of 8 mm radius, each near a landmark, as tags or jewellery are."""
    pixels, mm = example.image.pixels.copy(), 1 / example.scale.mm_per_pixel
    for xy in rng.choice(list(example.truth.checked_points.values()), 3):
        centre = (xy + rng.normal(0, 8 * mm, 2)).astype(int)
        cv2.circle(pixels, centre, int(8 * mm), int(rng.integers(256)), -1)
    return moved(example, pixels, np.eye(3))


def score(model, examples, name, *, ablate=False):
    looks = list(side_by_side(lambda e: (model.look(e.image), e.truth), examples))
    pairs = [(model.solve(look), truth) for look, truth in looks]
    errors = ceph.evaluate(pairs).errors
    report(name, errors)
    if ablate:
        constants = model.shape.constants.model_copy(update={"shape_weight": 0})
        plain = replace(model, shape=replace(model.shape, constants=constants))
        without = ceph.evaluate((plain.solve(look), truth) for look, truth in looks)
        report("  without the game", without.errors)
        once = ceph.evaluate(
            (model.solve(replace(look, second_look=None)), truth)
            for look, truth in looks
        )
        f = once.overall
        print(f"  without the second look: {f.mre_mm:.3f} mm, {f.sdr['2']:.1f} %")
    return pairs, errors


def report_flags(pairs, errors):
    found = {truth.image.name: (tracing, truth.scale) for tracing, truth in pairs}
    errors = [error for error in errors if np.isfinite(error.mm)]
    radii = [
        found[e.image][0].landmarks[e.landmark].radius_px
        * found[e.image][1].mm_per_pixel
        for e in errors
    ]
    large = [error.mm > 4 for error in errors]
    caught = 100 * np.mean([error.flagged for error in errors if error.mm > 4])
    auc = roc_auc_score(large, radii)
    print(f"  errors over 4 mm: AUC {auc:.3f}, {caught:.0f} % flagged")


def report_gross_errors(examples, errors):
    agreed = {
        (each.image.info.name, name)
        for each in examples
        for name, xy in each.readings[0].items()
        if math.dist(xy, each.readings[1][name]) * each.scale.mm_per_pixel
        <= READERS_AGREE_MM
    }
    gross = [e.mm > 10 for e in errors if (e.image, e.landmark) in agreed]
    print(f"  over 10 mm where the readers agree: {sum(gross)} of {len(gross)}")


def report_without_offsets(pairs):
    """Each landmark's median offset is taken for the readers' habit."""
    gaps = np.array(
        [
            [
                np.subtract(found.landmarks[name].xy or np.nan, xy)
                * truth.scale.mm_per_pixel
                for name, xy in truth.checked_points.items()
            ]
            for found, truth in pairs
        ]
    )
    mm = np.linalg.norm(gaps - np.nanmedian(gaps, axis=0), axis=2)
    print(f"  offsets removed: {np.nanmean(mm):.3f} mm, {100 * np.mean(mm <= 2):.1f} %")


def score_isbi(model, name, *, ablate=False):
    examples = [file.load() for file in isbi("test1")]
    pairs, errors = score(model, examples, name, ablate=ablate)
    repeats = {
        row["id"]
        for row in index("isbi")
        if row["split"] == "test1" and row["duplicate_of"]
    }
    fresh = [error for error in errors if Path(error.image).stem not in repeats]
    report(f"  without {len(repeats)} repeated images", fresh)
    report_without_offsets(pairs)
    report_gross_errors(examples, errors)
    report_flags(pairs, errors)
    return examples, pairs, errors


def draw_worst(examples, pairs, errors, path):
    """The ten worst points, each in the middle of its tile, with the truth ringed."""
    by_name = {
        e.image.path.name: (e, pair[0]) for e, pair in zip(examples, pairs, strict=True)
    }
    tiles = []
    for error in sorted(errors, key=lambda error: -error.mm)[:10]:
        example, tracing = by_name[error.image]
        picture = np.array(draw_overlay(example.image, tracing))
        zoom = picture.shape[1] / example.image.info.width
        truth = np.array(example.truth.landmarks[error.landmark].xy) * zoom
        cv2.circle(picture, truth.astype(int), 9, (255, 0, 255), 2)
        tile = cv2.getRectSubPix(picture, (360, 360), truth)
        label = f"{error.landmark} {error.mm:.1f} mm"
        tiles.append(cv2.putText(tile, label, (8, 24), 0, 0.8, (255, 0, 255), 2))
    Image.fromarray(np.vstack([np.hstack(tiles[:5]), np.hstack(tiles[5:])])).save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--worst", type=Path, help="draw the ten worst points here")
    options = parser.parse_args()
    model = ceph.load_model(options.model)
    examples = [file.load() for file in aariz("valid")]
    pairs, errors = score(model, examples, "aariz/valid", ablate=True)
    report_gross_errors(examples, errors)
    report_flags(pairs, errors)
    seen = {
        ceph.read_image(file.image.path).info.fingerprint for file in aariz("train")
    }
    repeats = {e.image.info.name for e in examples if e.image.info.fingerprint in seen}
    report(
        f"  without {len(repeats)} training repeats",
        [e for e in errors if e.image not in repeats],
    )
    devices = {f"{row['id']}.jpg": row["device"] for row in aariz_index("valid")}
    for device in sorted(set(devices.values())):
        report(f"  {device}", [e for e in errors if devices[e.image] == device])
    if options.worst:
        draw_worst(examples, pairs, errors, options.worst)
    rng = np.random.default_rng(0)
    for change in (turned, bordered, covered):
        changed = (change(each, rng) for each in examples)
        score(
            model, changed, f"aariz/valid, {change.__name__}", ablate=change is covered
        )
    score_isbi(model, "isbi/test1", ablate=True)


if __name__ == "__main__":
    main()
