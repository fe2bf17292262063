"""`firstread evaluate` as a function: a saved model against a table, or against a run's shards."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.core.storage import Location
from firstread.core.tables import column_name
from firstread.datasets import shards as shard_files
from firstread.datasets.label_cells import finding_name
from firstread.datasets.labelled import LabelledSet, read_labelled
from firstread.datasets.shards import Shards
from firstread.evaluation.examples import ShardExamples, TableExamples, Truth
from firstread.evaluation.held_out import hold_out, with_models_splits
from firstread.evaluation.observer import ANY_FINDING, Observer
from firstread.evaluation.scoring import FROM_REPORTS, Task, score
from firstread.lexicon.descriptions import Description
from firstread.reports import Labeller

_IDENTIFYING = ("image", "mask", "report", "patient_id", "study_id", "row")


@dataclass(frozen=True)
class Options:
    split: str = "test"
    """train, val or test; or all, whatever the model was trained on."""
    by: Sequence[str] = ()
    describe: Mapping[str, Description] = field(default_factory=dict)
    finding: str | None = None
    """What the masks show, where their table does not say."""
    model_thresholds: bool = False
    """Keep the model's thresholds even where the table has val rows."""
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    images: str | None = None


def evaluate_table(model: Location, table: Location, out: Location, options: Options | None = None) -> dict[str, Any]:
    """Write metrics.json and report.html into `out`, and return the metrics."""
    options = options or Options()
    observer = Observer(model, options.describe)
    if storage.exists(storage.join(table, shard_files.MANIFEST)):
        return score(observer, shards_task(observer, Shards.open(table), options.split, options.by), out)
    return score(observer, table_task(observer, model, table, options), out)


def _group_columns(asked: Sequence[str], columns: Collection[str]) -> list[str]:
    names = list(dict.fromkeys(map(column_name, asked)))
    for name in names:
        if name in _IDENTIFYING:
            raise FirstreadError(f"--by {name} would put patients' details in the report. Group by site, sex or age.")
        if name not in columns:
            raise FirstreadError(f"The table has no column '{name}' to group by.{suggestion(name, columns)}")
    return names


def _split_notes(split: str) -> list[str]:
    if split == "test":
        return []
    return ["These are not held-out test images. If the model learnt from them or was chosen on them, it is flattered."]


def shards_task(observer: Observer, shards: Shards, split: str = "test", by: Sequence[str] = ()) -> Task:
    if split == "all":
        raise FirstreadError("Shards are scored one split at a time: train, val or test.")
    if shards.image_size != observer.model.image_size:
        raise FirstreadError(
            f"The shards hold images of {shards.image_size} pixels a side, and the model reads "
            f"{observer.model.image_size}. Give the table that they were made from."
        )
    lexicon = shards.lexicon()
    findings = [name for name in observer.findings if name in lexicon.findings]
    by = _group_columns(by, shards.rows(split).column_names if by else ())
    corrected = (
        shards.fingerprint == observer.model.manifest.data and observer.model.manifest.settings["data"]["corrections"]
    )
    source = f"{FROM_REPORTS}, with your corrections" if corrected else FROM_REPORTS
    examples = ShardExamples(shards, split, findings, by)
    return Task(split, examples, dict.fromkeys(findings, source), by, notes=_split_notes(split))


def _unnamed_finding(observer: Observer, labelled: LabelledSet, asked: str | None, labeller: Labeller) -> str | None:
    if not any(mask.finding is None for case in labelled.cases for mask in case.masks):
        if asked:
            raise FirstreadError("--finding names what masks show when their table does not, and here there are none.")
        return None
    if asked is None:
        if not observer.reader and len(observer.findings) > 1:
            raise FirstreadError(f"Name what the masks show with --finding: {', '.join(observer.findings)}.")
        return ANY_FINDING if observer.reader else observer.findings[0]
    name = finding_name(asked, labeller)
    if name not in observer.members:
        raise FirstreadError(f"The model does not know '{name}'.{suggestion(name, observer.members)}")
    return name


def table_truth(observer: Observer, labelled: LabelledSet, finding: str | None = None) -> tuple[Truth, dict[str, str]]:
    """What to score, and each finding's source. A column of labels outranks the report."""
    labeller = Labeller(observer.lexicon)
    unnamed = _unnamed_finding(observer, labelled, finding, labeller)
    boxed = {box.finding for case in labelled.cases for box in case.boxes}
    masked = {mask.finding or unnamed for case in labelled.cases for mask in case.masks}
    stated = {name for case in labelled.cases for name in case.labels}
    sources = {}
    for name in dict.fromkeys([*observer.findings, *observer.members]):
        kinds = [kind for kind, names in (("labels", stated), ("boxes", boxed), ("masks", masked)) if name in names]
        if kinds:
            sources[name] = f"your {' and '.join(kinds)}"
        elif "reports" in labelled.kinds and name in observer.findings and name in observer.lexicon.findings:
            sources[name] = FROM_REPORTS
    from_reports = frozenset(name for name, source in sources.items() if source == FROM_REPORTS)
    with_regions = frozenset(name for name in sources if name in boxed or name in masked)
    return Truth(list(sources), from_reports, with_regions, unnamed, labeller), sources


def _table_notes(labelled: LabelledSet, truth: Truth) -> list[str]:
    notes = []
    if unknown := [name for name in labelled.findings if name not in truth.findings]:
        notes.append(f"Not scored, since the model does not know them: {', '.join(unknown)}. See --describe.")
    if truth.unnamed == ANY_FINDING:
        notes.append("The masks name no finding, so all the model's heat maps are mixed by probability. See --finding.")
    if not any(case.patient_id for case in labelled.cases):
        notes.append("The table has no patient ids. If patients repeat, the intervals are too narrow.")
    return notes


def table_task(observer: Observer, model: Location, table: Location, options: Options) -> Task:
    manifest = observer.model.manifest
    reading: dict[str, Any] = {"columns": options.columns, "encoding": options.encoding, "images": options.images}
    labelled = with_models_splits(read_labelled(table, observer.lexicon, **reading), manifest)
    if not labelled.cases:
        raise FirstreadError(
            f"No row of {table} can be scored. The first is left out as: {labelled.left_out[0].reason}."
        )
    by = _group_columns(options.by, labelled.cases[0].cells)
    truth, sources = table_truth(observer, labelled, options.finding)
    if not sources:
        raise FirstreadError(
            f"The model knows none of the findings of {table}: {', '.join(labelled.findings)}. "
            "Rename a column with --column NAME=THEIRS, or describe a new finding with --describe."
        )

    cases, notes = hold_out(labelled.cases, model, manifest)
    scored = [case for case in cases if options.split in (case.split, "all")]
    if not scored:
        others = " or ".join([*sorted({case.split for case in cases}), "all"])
        raise FirstreadError(" ".join([f"{table} has no {options.split} images.", *notes, f"Use --split {others}."]))
    patients = {case.patient_id or case.image for case in scored}
    validation = [case for case in cases if case.split == "val" and (case.patient_id or case.image) not in patients]
    # A model's calls on reports are those that its drafts rest on.
    kept = truth.findings if options.model_thresholds else truth.from_reports
    chooses = validation and (truth.with_regions or len(kept) < len(truth.findings))

    splits = ("", options.split, "val" if chooses else "")
    wanted = {row.number for row in labelled.roster if row.split in splits or options.split == "all"}

    size = observer.model.image_size
    return Task(
        options.split,
        TableExamples(scored, truth, size, by),
        sources,
        by,
        validation=TableExamples(validation, truth, size, ()) if chooses else None,
        keep_thresholds=kept,
        left_out=[row for row in labelled.left_out if row.row in wanted],
        notes=[
            *_split_notes(options.split),
            *(notes if options.split != "all" else ()),
            *_table_notes(labelled, truth),
        ],
    )
