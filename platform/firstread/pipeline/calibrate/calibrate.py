"""`firstread calibrate` as a function."""

import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from firstread import __version__
from firstread.core import storage
from firstread.core.digests import digest_folder
from firstread.core.errors import FirstreadError
from firstread.core.locks import locked
from firstread.core.storage import Location
from firstread.datasets.files import LeftOut, Reason
from firstread.datasets.locations import Datasets
from firstread.datasets.studies import Studies
from firstread.evaluation.card import CALIBRATION_ROWS, write_card
from firstread.evaluation.lineage import Cohort, Step, data_settings_of, lineage_of, with_step
from firstread.evaluation.observer import Observer
from firstread.inference import folder
from firstread.inference.finetuned import stored_lexicon
from firstread.inference.folder import Manifest
from firstread.lexicon.descriptions import Description
from firstread.models.int8 import running as int8
from firstread.pipeline.calibrate.changes import Outcome, finding_changes, triage_changes
from firstread.pipeline.calibrate.films import SPLIT, open_studies, prepare_films
from firstread.pipeline.calibrate.fitting import Fit, fit_site
from firstread.pipeline.calibrate.new_findings import add_findings
from firstread.pipeline.calibrate.scores import calibration_metrics
from firstread.pipeline.int8 import add_int8
from firstread.pipeline.sharding import write_left_out
from firstread.pipeline.validation import validation_notes
from firstread.settings import Settings
from firstread.settings.data import DataSettings
from firstread.settings.drafts import DraftSettings
from firstread.settings.overrides import apply

_FIXED = ("drafts.min_patients", "drafts.min_training_cases")
"""These are spent in training."""


@dataclass(frozen=True)
class CalibrationOptions:
    describe: Mapping[str, Description] = field(default_factory=dict)
    lexicon: str | None = None
    """A file of the site's own terms."""
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Of `drafts.` settings, by their dotted keys."""
    corrections: str | None = None
    one_study_per_patient: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    images: str | None = None
    left_out: str | None = None
    """A file to list the rows that are left out in. The model's folder may name no patient."""


def _draft_settings(source: Manifest, changes: Mapping[str, Any]) -> DraftSettings:
    stored = msgspec.convert(source.settings.get("drafts", {}), DraftSettings)
    changed = apply(Settings(drafts=stored), changes)
    if others := [key for key in changes if not key.startswith("drafts.") or key in _FIXED]:
        raise FirstreadError(
            f"{others[0]} is a setting of training, "
            "and calibrate can change only the settings of thresholds and drafts."
        )
    return changed.drafts


def _data_settings(source: Manifest, options: CalibrationOptions) -> DataSettings:
    own = data_settings_of(source)
    return replace(
        own,
        one_study_per_patient=options.one_study_per_patient or own.one_study_per_patient,
        columns=dict(options.columns),
        encoding=options.encoding,
        images=options.images,
        corrections=options.corrections,
    )


def _claim(out: str, model: str, source: Manifest) -> None:
    """Nothing is replaced but an earlier calibration of this same model, with no file of the user's in it."""
    if f"{out}/".startswith(f"{model}/"):
        raise FirstreadError(f"--out must lie outside {model}, which is left as it is.")
    if storage.exists(out) and not storage.is_folder(out):
        raise FirstreadError(f"{out} is a file; --out names a folder.")
    storage.require_writable(storage.parent(out))
    if files := set(storage.list_files(out)):
        earlier = folder.read_manifest(out) if folder.MANIFEST in files else source
        last = lineage_of(earlier)[-1]
        if (last.command, last.source) != ("calibrate", source.id) or not files <= {folder.MANIFEST, *earlier.digests}:
            raise FirstreadError(
                f"{out} holds other files than an earlier calibration of this model. Choose another --out."
            )


def calibrate_model(
    model: Location, tables: Datasets, out: Location, options: CalibrationOptions | None = None
) -> Outcome:
    """Write `out`: the same weights, with all that validation decides fitted to the patients of these tables."""
    options, model, out = options or CalibrationOptions(), storage.absolute(model), storage.absolute(out)
    source = folder.read_manifest(model)
    drafts, data = _draft_settings(source, options.changes), _data_settings(source, options)
    _claim(out, model, source)
    manifest = msgspec.structs.replace(source)
    with locked(out), folder.new_model_folder(out, manifest) as local, tempfile.TemporaryDirectory() as scratch:
        folder.copy_model(model, local)
        # Thresholds are fitted in floating point, and int8 has to pass again with them.
        (local / int8.FILE).unlink(missing_ok=True)
        if options.describe or options.lexicon:
            manifest.findings = add_findings(local, manifest, options.describe, options.lexicon)
        studies, aside = open_studies(tables, data, stored_lexicon(local), model, manifest)
        folder.write_manifest(local, manifest)
        before = Observer(local)
        shards, left_out = prepare_films(studies, data, before, scratch)
        raw = before.model.raw_scores_at(shards.pixels(SPLIT), np.arange(shards.count(SPLIT)), "Scoring")
        fit, no_children = fit_site(before, shards, raw, drafts)
        left_out += _children_left_out(fit)
        if options.left_out:
            write_left_out(options.left_out, left_out)

        notes, cohort = _notes(fit, studies, no_children), _cohort(fit)
        outcome = Outcome(
            cohort.images,
            cohort.patients,
            aside,
            dict(Counter(row.reason.value for row in left_out).most_common()),
            finding_changes(before, fit, raw["logits"], drafts),
            fit.rule.unchecked,
            triage_changes(fit),
            notes,
        )
        fit.validation.save(local, fit.decision, fit.rule, fit.triage)
        shards.view_check().save(local)
        checked = {"int8": add_int8(local, manifest, fit.validation)} if source.kind == "reader" else {}
        _describe(manifest, source, local, studies, cohort, outcome)
        manifest.training |= checked
        manifest.reads_children = no_children is None
        section = "data" if source.kind == "reader" else "finetune"
        manifest.settings = source.settings | {
            "drafts": msgspec.to_builtins(drafts),
            # So that `evaluate` reads these tables' patients as they were read here.
            section: source.settings[section] | {"one_study_per_patient": data.one_study_per_patient},
        }
        folder.write_manifest(local, manifest)
        write_card(local, calibration_metrics(after := Observer(local), fit.validation, cohort))
        outcome = msgspec.structs.replace(outcome, cannot_cover=after.cannot_cover())
        manifest.training["calibration"] = msgspec.to_builtins(outcome)
    return outcome


def _children_left_out(fit: Fit) -> list[LeftOut]:
    rows = fit.validation.shards.rows(SPLIT).select(["row", "image"])
    unused = rows.take(np.setdiff1d(np.arange(len(rows)), fit.validation.rows))
    return [LeftOut(row["row"], Reason.CHILD, image=row["image"]) for row in unused.to_pylist()]


def _cohort(fit: Fit) -> Cohort:
    rows = fit.validation.shards.rows(SPLIT).select(["patient_id", "age", "sex"]).take(fit.validation.rows)
    return Cohort.of(*(column.to_pylist() for column in rows.columns))


def _notes(fit: Fit, studies: Studies, no_children: str | None) -> list[str]:
    notes = validation_notes(fit.decision, studies.sites if studies.sites[1:] else [], None)
    if not fit.details_checked and (fit.decision["details"] or fit.decision["sides"]):
        notes.append("This site gave no reports, so drafts may state sizes and other details that are unchecked here.")
    if no_children:
        return [*notes, f"The model is not validated on children: {no_children}."]
    return [*notes, "The model is validated on this site's children, and reads their films."]


def _describe(
    manifest: Manifest, source: Manifest, local: Path, studies: Studies, cohort: Cohort, outcome: Outcome
) -> None:
    """Gives the manifest its own id and history."""
    digests = digest_folder(local, [name for name in storage.list_files(local) if name != folder.MANIFEST])
    manifest.id, manifest.version = storage.fingerprint(source.id, digests), __version__
    manifest.synthetic = source.synthetic or studies.is_synthetic
    manifest.training = source.training | {"validation_notes": outcome.notes}
    patient_sets = [table.patient_set for table in studies.tables]
    step = Step("calibrate", __version__, source.id, {CALIBRATION_ROWS: cohort}, patient_sets)
    manifest.training = with_step(manifest, source, step).training
