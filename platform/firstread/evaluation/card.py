"""The model card: where a model came from, what it assesses, and how safely. It holds counts and scores only."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from firstread.core import storage
from firstread.core.storage import Location
from firstread.evaluation import overview
from firstread.evaluation.lineage import AGE_BANDS, SEXES, UNKNOWN, Cohort, Step, lineage_of
from firstread.evaluation.pages import rendered
from firstread.evaluation.subgroups import MIN_PATIENTS
from firstread.images import ADULT_AGE
from firstread.inference import folder
from firstread.inference.folder import CARD, CARD_PAGE, Manifest

CALIBRATION_ROWS = "calibration"
"""Stands for a split, where the scores are of the images that a model was calibrated on."""
_SCORES = (
    *("images", "patients", "truth", "mean_auc", "mean_auc_interval", "min_cases", "in_mean"),
    *("findings", "subgroups", "triage"),
)
_CURVES = ("roc", "calibration", "refitted", "best_on_test")


def card_groups(cohort: Cohort) -> list[str]:
    """The columns that a card's subgroups go by, as far as these images have them."""
    return [name for name, counts in (("sex", cohort.sexes), ("age", cohort.ages)) if counts.keys() - {UNKNOWN}]


def _limits(manifest: Manifest, lineage: list[Step]) -> list[str]:
    known = {band for step in lineage for cohort in step.cohorts.values() for band in cohort.ages} - {UNKNOWN}
    children = (
        f"It was validated on children, and reads the films of patients under {ADULT_AGE}."
        if manifest.reads_children
        else f"It was not validated on children. It refuses a film whose tags give an age under {ADULT_AGE}, but "
        "cannot tell a child's film that has no such tag."
    )
    return [
        "It is for research use only, and is not a medical device.",
        "It reads one frontal chest film at a time, without the lateral view, earlier films or the patient's history.",
        children,
        *(["Its data gave no ages, so nothing shows how it does at any age."] if not known else []),
        "Its probabilities and thresholds hold for patients and devices like those that it was last calibrated on. "
        "Elsewhere, calibrate it first.",
        "Its scores are only as good as their truth. Labels read from reports carry the reports' misses.",
        "A finding that is not assessed may be present on any film, whatever the model says of the others.",
    ]


def _trimmed(scores: Mapping[str, Any]) -> dict[str, Any]:
    findings = {
        name: {key: value for key, value in entry.items() if key not in _CURVES}
        for name, entry in scores["findings"].items()
    }
    return {key: scores[key] for key in _SCORES if key in scores} | {"findings": findings}


def write_card(model: Location, metrics: Mapping[str, Any]) -> None:
    """Add the card to a finished model, from what `evaluate` measured of it."""
    sites = {name: _trimmed(scores) for name, scores in overview.sites_of(metrics).items()}
    _write(model, {name: metrics[name] for name in ("model", "split", "resamples")} | {"sites": sites})


def update_card(model: Location) -> None:
    """For a copy of a model that makes the same calls. One of release 0.2.0 has no card."""
    if storage.exists(file := storage.join(model, CARD)):
        _write(model, storage.read_json(file))


def _write(model: Location, measured: dict[str, Any]) -> None:
    manifest = folder.read_manifest(model)
    lineage = lineage_of(manifest)
    made = [*(step.source for step in lineage[1:]), manifest.id]
    card = measured | {
        "model": measured["model"] | {"id": manifest.id, "reads_children": manifest.reads_children},
        "lineage": [
            {"command": step.command, "version": step.version, "source": step.source, "model": model_id}
            | {"cohorts": msgspec.to_builtins(step.cohorts)}
            for step, model_id in zip(lineage, made, strict=True)
        ],
        "limits": _limits(manifest, lineage),
    }
    page = rendered(
        "card.html",
        card=card,
        metrics=card,
        sites=card["sites"],
        overview=overview,
        min_patients=MIN_PATIENTS,
        age_bands=AGE_BANDS,
        sexes=SEXES,
    )
    folder.add_files(model, {CARD: json.dumps(card, indent=1, allow_nan=False).encode(), CARD_PAGE: page})
