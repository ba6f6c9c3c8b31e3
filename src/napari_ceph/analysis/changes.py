"""What changed between a patient's visits."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from napari_ceph.analysis.findings import Results
from napari_ceph.analysis.tables import Columns, crossed, texts
from napari_ceph.io.spreadsheet import header_key
from napari_ceph.io.study import Visit

Pair = tuple[int, int]

# T0 and T12, 3 and 10, or dates that start with the year.
_COUNTED = re.compile(r"(\D*)(\d+(?:\.\d+)?|\d{4}[-/.]\d\d[-/.]\d\d)(\D*)")
# The names of visits, from early to late.
_STAGES = (
    r"(pre|before|initial|baseline|start)(treatment|tx|op)?",
    r"(mid|during|progress)(treatment|tx)?",
    r"(post|after|final|end)(treatment|tx|op)?",
    r"retention|followup",
    r"postretention",
)


def visit_pairs(visits: Sequence[Visit]) -> list[Pair]:
    """Each patient's visits one after another, and then the first with the last."""
    by_patient = defaultdict(list)
    for index, visit in enumerate(visits):
        if visit.patient:
            by_patient[visit.patient].append(index)
    pairs: list[Pair] = []
    for indices in by_patient.values():
        ranks = _ranks([visits[index] for index in indices])
        ordered = [index for _, index in sorted(zip(ranks, indices, strict=True))]
        pairs += pairwise(ordered)
        if len(ordered) > 2:
            pairs.append((ordered[0], ordered[-1]))
    return pairs


def change_table(results: Results, pairs: Sequence[Pair]) -> Columns:
    """A row for each measurement of each pair of tracings, the earlier one first."""
    first, second = np.array(pairs, int).reshape(-1, 2).T
    findings, sources = results.findings, results.heads.scale_source
    before, after = ([results.visits[i] for i in side] for side in (first, second))
    ages = np.array([visit.age for visit in results.visits], float)
    value, error, reviewed, note = (
        np.column_stack([getattr(finding, field) for finding in findings])
        for field in ("value", "error", "reviewed", "note")
    )
    absent = np.isnan(value)
    warnings = texts(map(scale_warning, sources[first], sources[second]))
    is_length = [finding.measurement.formula.needs_scale for finding in findings]
    remarks = np.select(
        [absent[first], absent[second], np.array([is_length])],
        [note[first], note[second], warnings[:, None]],
        "",
    )
    # As within one tracing, a person's points add nothing to the error bar.
    counted = np.where(np.isnan(error) & reviewed, 0, error)
    bar = np.hypot(counted[first], counted[second])
    by_pair = {
        "patient": texts(visit.patient for visit in after),
        "group": texts(visit.group for visit in after),
        "from_visit": texts(visit.visit for visit in before),
        "to_visit": texts(visit.visit for visit in after),
        "from_image": texts(visit.image for visit in before),
        "to_image": texts(visit.image for visit in after),
        "years": ages[second] - ages[first],
    }
    by_both = {
        "before": value[first],
        "after": value[second],
        "change": value[second] - value[first],
        "error": np.where((bar > 0) & ~absent[first] & ~absent[second], bar, np.nan),
        "reviewed": reviewed[first] & reviewed[second],
        "note": remarks,
    }
    return crossed(by_pair, findings, by_both)


def scale_warning(first: str, second: str) -> str:
    """A sentence if two scales have different sources, else nothing."""
    if not first or not second or first == second:
        return ""
    return (
        f"The scales have different sources ({first}, then {second}), which can make "
        "lengths seem to change."
    )


def _ranks(visits: Sequence[Visit]) -> list[tuple[float, float]]:
    """By age, then by the visits' numbers or names. Ties keep their order."""
    unranked = [0.0] * len(visits)
    ages = [visit.age for visit in visits if visit.age is not None]
    labels = [m for v in visits if (m := _COUNTED.fullmatch((v.visit or "").lower()))]
    alike = len(labels) == len(visits) and len({m.group(1, 3) for m in labels}) == 1
    numbers = [
        float(m[2] if len(m[2]) < len("2000-01-01") else re.sub(r"\D", "", m[2]))
        for m in labels
    ]
    stages = [at for v in visits if (at := _stage(v.visit or "")) is not None]
    by_age = ages if len(ages) == len(visits) else unranked
    by_stage = stages if len(stages) == len(visits) else unranked
    return list(zip(by_age, numbers if alike else by_stage, strict=True))


def _stage(name: str) -> float | None:
    key = header_key(name)
    return next((i for i, each in enumerate(_STAGES) if re.fullmatch(each, key)), None)
