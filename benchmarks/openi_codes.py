"""Scores the labeller against the codes that Open-i's coders gave each report."""

from collections import Counter
from dataclasses import dataclass

from firstread.core.records import Status
from firstread.core.tables import Table, column_name
from firstread.reports import LabelledReport, label
from firstread.reports.records import Hedge
from firstread.reports.schemes import COLUMNS, Scheme

CODED = [column for column in COLUMNS[Scheme.NIH] if column != "Hernia"]  # that column is wrongly all 0
HEDGES_COUNTED = {"negative": (), "positive": tuple(Hedge), "by its hedge": (Hedge.PROBABLE, Hedge.ALTERNATIVE)}
HEADINGS = {
    "Pleural Effusion": "pleural_effusion",
    "Pulmonary Atelectasis": "atelectasis",
    "Pneumothorax": "pneumothorax",
    "Nodule": "nodule",
    "Opacity": "opacity",
    "Infiltrate": "infiltrate",
    "Consolidation": "consolidation",
}
# Open-i's qualifiers and our modifier values, on one scale. The coders' lobes also stand for zones.
PLACES = {
    "apex": "apex", "upper lobe": "upper", "upper_lobe": "upper", "upper_zone": "upper",
    "middle lobe": "middle", "lingula": "middle", "middle_lobe": "middle", "mid_zone": "middle",
    "lower lobe": "lower", "lower_lobe": "lower", "lower_zone": "lower", "base": "base",
    "hilum": "hilum", "retrocardiac": "retrocardiac",
}  # fmt: skip
GRADES = {
    "trace": "small",
    "small": "small",
    "large": "large",
    "mild": "mild",
    "moderate": "moderate",
    "severe": "severe",
}
SCALES = {"side": {side: side for side in ("left", "right", "bilateral")}, "place": PLACES, "severity": GRADES}


@dataclass
class Study:
    text: str
    coded: set[str]
    mesh: list[list[str]]
    report: LabelledReport


def read_studies(folder, split):
    texts = {row["study_id"]: row["report"] for row in Table(folder / "openi" / "reports.csv", ["report"])}
    return [
        Study(
            texts[row["study_id"]],
            {column for column in CODED if row[column_name(column)] == "1"},
            [[part.strip() for part in code.split("/")] for code in row["mesh"].split(";")],
            label(texts[row["study_id"]]),
        )
        for row in Table(folder / "openi" / "labels.csv")
        if row["split"] == split
    ]


def called(study, uncertain):
    """The coded findings that we call positive, with the hedges in `HEDGES_COUNTED[uncertain]`."""
    positive = {
        mention.finding
        for mention in study.report.findings
        if mention.status is Status.PRESENT or mention.hedge in HEDGES_COUNTED[uncertain]
    }
    return {column for column in CODED if positive.intersection(COLUMNS[Scheme.NIH][column])}


def confusion(studies, uncertain):
    """Counts of (coded, called) for each finding, and for all under "micro"."""
    counts = {column: Counter() for column in [*CODED, "micro"]}
    for study in studies:
        calls = called(study, uncertain)
        for column in CODED:
            for key in (column, "micro"):
                counts[key][column in study.coded, column in calls] += 1
    return counts


def precision_recall_f1(counts):
    hits, misses, overcalls = counts[True, True], counts[True, False], counts[False, True]
    return (
        hits / max(hits + overcalls, 1),
        hits / max(hits + misses, 1),
        2 * hits / max(2 * hits + misses + overcalls, 1),
    )


def _on_scale(values, aspect):
    found = {SCALES[aspect][value] for value in values if value in SCALES[aspect]}
    return {"bilateral"} if aspect == "side" and len(found) > 1 else found


def modifier_pairs(studies, aspect):
    """(study, finding, coded values, our values) wherever the coders gave a finding this aspect. A miss has none."""
    for study in studies:
        for heading, finding in HEADINGS.items():
            coded = _on_scale([part for code in study.mesh if code[0] == heading for part in code[1:]], aspect)
            if coded:
                mentions = [m for m in study.report.findings if m.finding == finding and m.status is not Status.ABSENT]
                yield study, finding, coded, _on_scale([v for m in mentions for v in m.modifiers.values()], aspect)
