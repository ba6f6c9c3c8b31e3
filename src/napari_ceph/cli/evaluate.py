"""`napari-ceph evaluate`."""

import json
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from napari_ceph.cli import options
from napari_ceph.cli.failures import Batch
from napari_ceph.cli.outputs import output
from napari_ceph.cli.terminal import print_table, say
from napari_ceph.errors import FileError
from napari_ceph.files import write_atomically
from napari_ceph.wording import counted

if TYPE_CHECKING:
    from napari_ceph.evaluation import Evaluation, Figures, RulerFigures
    from napari_ceph.io.labels import LabelledFile


def evaluate(
    folder: options.Folder,
    labels: options.Labels = None,
    model: options.ModelFile = None,
    mm_per_pixel: options.MmPerPixel = None,
    json_file: Annotated[
        Path | None, output(".json", "Also write the figures as JSON.", "--json")
    ] = None,
) -> None:
    """Score a model against people's points, and the ruler against their scales."""
    from napari_ceph.calibration import explain_scale
    from napari_ceph.evaluation import Evaluation, RulerFigures
    from napari_ceph.io.labels import find_labelled
    from napari_ceph.landmarks.model_file import load_model
    from napari_ceph.pipeline import settled_scale

    files = find_labelled(folder, labels or (), mm_per_pixel)
    loaded = load_model(model)

    def score(file: "LabelledFile") -> Evaluation:
        evaluation, example = Evaluation(), file.load()
        image, truth = example.image, example.truth
        by_hand = truth.scale if truth.has_manual_scale else None
        if example.readings:
            # Leaving out the images that the model rejects would flatter it.
            detected = loaded.detect(image, force=True)
            scale = settled_scale(image, truth)
            evaluation.add(detected, truth.replace(scale=scale), image.label)
        else:
            detected = None
        if by_hand:
            evaluation.rulers.append((explain_scale(image, detected).ruler, by_hand))
        return evaluation

    batch, evaluation = Batch(), Evaluation()
    for one in batch.map(score, files, "Scoring", decoding=attrgetter("image.path")):
        evaluation.errors += one.errors
        evaluation.rulers += one.rulers
        evaluation.images += one.images
        evaluation.unscored |= one.unscored
    if evaluation.images:
        print_figures(evaluation)
    if evaluation.rulers:
        say(describe_rulers(RulerFigures.of(evaluation.rulers)))
    if evaluation.images or evaluation.rulers:
        if json_file:
            with write_atomically(json_file) as stream:
                stream.write(json.dumps(evaluation.as_json(), indent=1).encode())
    elif not batch.failures:
        raise FileError(folder, "no image has points that a person placed or accepted")
    batch.finish()


def print_figures(evaluation: "Evaluation") -> None:
    overall = evaluation.overall
    rates = (f"SDR %\n{radius} mm" for radius in overall.sdr)
    headings = ("Landmark", "Points", "MRE\nmm", "SD\nmm", *rates)
    rows = ([name, *_cells(each)] for name, each in evaluation.by_landmark.items())
    total = ["Overall", *_cells(overall)]
    print_table("", headings, rows, range(1, len(headings)), total)
    say(
        f"{counted(evaluation.images, 'image')}, with "
        f"{counted(overall.over_10_mm, 'error')} over 10 mm. The 90 % radius holds "
        f"{overall.inside_radius:.1f} % of the points, and {overall.flagged:.1f} % "
        "are flagged."
    )
    if overall.missed:
        say(f"{counted(overall.missed, 'labelled point')} wrongly called not visible.")
    if evaluation.unscored:
        say(f"Not in the model, so unscored: {', '.join(sorted(evaluation.unscored))}.")


def describe_rulers(figures: "RulerFigures") -> str:
    text = f"Rulers: {figures.read} read, of {figures.images} with a scale set by hand."
    if not figures.read:
        return text
    rates = ", ".join(
        f"{rate:.1f} % within {mm} mm" for mm, rate in figures.sdr.items()
    )
    return (
        f"{text} Over 45 mm the mean error is {figures.mre_mm:.3f} mm "
        f"({figures.mpe_px:.2f} pixels), with {rates}."
    )


def _cells(figures: "Figures") -> list[str]:
    lengths = (
        "" if mm is None else f"{mm:.2f}" for mm in (figures.mre_mm, figures.sd_mm)
    )
    return [str(figures.points), *lengths, *(f"{r:.1f}" for r in figures.sdr.values())]
