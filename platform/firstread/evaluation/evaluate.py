"""`firstread evaluate` as a function: a saved model against tables, or against a run's shards, site by site."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.core.storage import Location
from firstread.core.tables import column_name
from firstread.datasets import shards as shard_files
from firstread.datasets.files import REASON_FOR_VIEW, LeftOut
from firstread.datasets.label_cells import finding_name
from firstread.datasets.locations import Datasets, dataset_list
from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.datasets.studies import UNNAMED, Studies, StudyImage
from firstread.evaluation.examples import ScoredFindings, ShardExamples, TableExamples
from firstread.evaluation.held_out import hold_out
from firstread.evaluation.lineage import data_settings_of
from firstread.evaluation.observer import ANY_FINDING, Observer
from firstread.evaluation.scoring import FROM_REPORTS, Task, score
from firstread.images.tags import is_child
from firstread.inference.folder import read_manifest
from firstread.lexicon.descriptions import Description
from firstread.reports import Labeller

_IDENTIFYING = (
    *("image", "mask", "report", "patient_id", "study_id", "row"),
    *("accession_number", "study_uid", "series_uid", "instance_uid"),
)


@dataclass(frozen=True)
class Options:
    """The options of `evaluate_table` and `compare`. They mean what the flags of `firstread evaluate` mean."""

    split: str = "test"
    """train, val or test; or all, whatever the model was trained on."""
    by: Sequence[str] = ()
    describe: Mapping[str, Description] = field(default_factory=dict)
    finding: str | None = None
    """What the masks show, where their table does not say."""
    model_thresholds: bool = False
    """Refit no threshold, even where the table has val rows."""
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    images: str | None = None
    children: bool = False
    """Score children's films with a model that was not validated on any."""


def evaluate_table(model: Location, tables: Datasets, out: Location, options: Options | None = None) -> dict[str, Any]:
    """Do what `firstread evaluate` does, and return the content of metrics.json."""
    options, locations = options or Options(), dataset_list(tables)
    if any(storage.exists(storage.join(location, shard_files.MANIFEST)) for location in locations):
        if len(locations) > 1:
            raise FirstreadError("A run's shards cannot be scored together with another table.")
        return evaluate_shards(model, Shards.open(locations[0]), out, options)
    observer = Observer(model, options.describe)
    return score(observer, table_tasks(observer, model, locations, options), out)


def evaluate_shards(model: Location, shards: Shards, out: Location, options: Options | None = None) -> dict[str, Any]:
    options = options or Options()
    observer = Observer(model, options.describe)
    return score(observer, shards_tasks(observer, shards, options), out)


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
    return [
        "These are not held-out test images. If the model learnt from them or was chosen on them, "
        "its scores are too high."
    ]


def _scored_findings(
    observer: Observer, held: Mapping[str, Collection[str]], reports: str | None
) -> tuple[ScoredFindings, dict[str, str]]:
    """What to score, and each finding's source. `held` gives the findings of labels, boxes and masks."""
    sources, regions = {}, {name for kind, names in held.items() if kind != "labels" for name in names}
    for name in dict.fromkeys([*observer.findings, *observer.members]):
        kinds = " and ".join(kind for kind, names in held.items() if name in names)
        read = (
            reports and name not in held["labels"] and name in observer.findings and name in observer.lexicon.findings
        )
        if kinds or read:
            sources[name] = "; ".join([f"{reports}"] * bool(read) + [f"your {kinds}"] * bool(kinds))
    scored = ScoredFindings(
        list(sources), frozenset(held["labels"]), frozenset(regions & sources.keys()), observer.lexicon
    )
    return scored, sources


def _not_refitted(scored: ScoredFindings, options: Options) -> list[str]:
    """A threshold is refitted for comparison only to labels, and never to what the labeller reads."""
    return [name for name in scored.findings if options.model_thresholds or name not in scored.labelled]


def _needs_validation(scored: ScoredFindings, options: Options) -> bool:
    return options.split != "val" and bool(scored.with_regions or _not_refitted(scored, options) != scored.findings)


def shards_tasks(observer: Observer, shards: Shards, options: Options) -> list[Task]:
    split, manifest, summary = options.split, observer.model.manifest, shards.summary
    if split == "all":
        raise FirstreadError("Shards are scored one split at a time: train, val or test.")
    if shards.image_size != manifest.image_size:
        raise FirstreadError(
            f"The shards hold images of {shards.image_size} pixels a side, and the model reads "
            f"{manifest.image_size}. Give the table that they were made from."
        )
    by = _group_columns(options.by, shards.rows(split).column_names if options.by else ())
    children, known = options.children or manifest.reads_children, shards.annotations(split)
    credit = FROM_REPORTS + "".join(f", with {override}" for override in summary.overrides)
    drawn = " or ".join(kind for kind in ("boxes", "masks") if kind in summary.kinds)
    tasks = []
    for site, name in enumerate(summary.sites or [""]):
        places, chosen_on = (np.flatnonzero(shards.column(each, "_site").to_numpy() == site) for each in (split, "val"))
        targets = [known.targets[place] for place in places.tolist()]
        held = {
            "labels": {finding for each in targets for finding in each.labels.keys() - each.regions.keys()},
            drawn: {finding for each in targets for finding in each.regions},
        }
        reported = any(known.reports[place].status == "ok" for place in places.tolist())
        scored, sources = _scored_findings(observer, held, credit if reported else None)
        scored = replace(scored, lexicon=known.lexicon)
        validates = len(chosen_on) and _needs_validation(scored, options)
        tasks.append(
            Task(
                split,
                ShardExamples(shards, split, places, scored, by, children),
                sources,
                by,
                validation=ShardExamples(shards, "val", chosen_on, scored, (), children) if validates else None,
                keep_thresholds=_not_refitted(scored, options),
                notes=_split_notes(split),
                site=name,
            )
        )
    return tasks


def _unnamed_finding(observer: Observer, studies: Studies, asked: str | None) -> str | None:
    if not any(UNNAMED in image.drawn for image in studies.images):
        if asked:
            raise FirstreadError(
                "--finding is for masks whose table has no `finding` column, and these tables have no such masks."
            )
        return None
    if asked is None:
        if not observer.reader and len(observer.findings) > 1:
            raise FirstreadError(f"Name what the masks show with --finding: {', '.join(observer.findings)}.")
        return ANY_FINDING if observer.reader else observer.findings[0]
    name = finding_name(asked, Labeller(observer.lexicon))
    if name not in observer.members:
        raise FirstreadError(f"The model does not know '{name}'.{suggestion(name, observer.members)}")
    return name


def _held(images: Iterable[StudyImage]) -> dict[str, set[str]]:
    held: dict[str, set[str]] = {"labels": set(), "boxes": set(), "masks": set()}
    for image in images:
        held["labels"].update(image.labels)
        held["boxes"].update(box.finding for box in image.boxes)
        held["masks"].update(mask.finding or UNNAMED for mask in image.masks)
    return held


def _table_notes(observer: Observer, studies: Studies, unnamed: str | None) -> list[str]:
    notes = []
    if unknown := [name for name in studies.findings if name not in observer.members]:
        notes.append(f"Not scored, since the model does not know them: {', '.join(unknown)}. See --describe.")
    if unnamed == ANY_FINDING:
        notes.append("The masks name no finding, so all the model's heat maps are mixed by probability. See --finding.")
    if not any(image.cells.get("patient_id") for image in studies.images):
        notes.append("The table has no patient ids. If patients repeat, the intervals are too narrow.")
    return notes


def _passed_over(studies: Studies, splits: Collection[str]) -> list[LeftOut]:
    """The rows of these splits that are not even decoded."""
    stated = {(listing.table, listing.row): listing.split for listing in studies.listings}
    left_out = [row for row in studies.left_out if stated[row.table, row.row] in ("", *splits)]
    others = [image for image in studies.images if not image.is_frontal and image.split in splits]
    return left_out + [image.left_out(REASON_FOR_VIEW[image.view]) for image in others]


def table_tasks(
    observer: Observer, model: Location, tables: Datasets, options: Options, rivals: Sequence[Location] = ()
) -> list[Task]:
    """The patients that `rivals` have used are held out too."""
    models = [(model, observer.model.manifest), *((rival, read_manifest(rival)) for rival in rivals)]
    named, drawn = " and ".join(dataset_list(tables)), data_settings_of(*(manifest for _, manifest in models))
    reading = replace(drawn, columns=dict(options.columns), encoding=options.encoding, images=options.images)
    studies = read_studies(tables, reading, observer.lexicon, new_findings=True)
    if unnamed := _unnamed_finding(observer, studies, options.finding):
        studies = studies.naming_masks(unnamed)
    studies, notes = hold_out(studies, models)
    splits = ("train", "val", "test") if options.split == "all" else (options.split,)
    if not (frontals := [image for image in studies.images if image.is_frontal]):
        first = _passed_over(studies, ("train", "val", "test"))[0]
        raise FirstreadError(f"No row of {named} can be scored. The first is left out as: {first.reason}.")
    by = _group_columns(options.by, {name: None for image in frontals for name in image.cells})
    if not any(image.split in splits for image in frontals):
        others = " or ".join([*sorted({image.split for image in frontals}), "all"])
        advice = (
            "Give patients whom neither model has used, with `test` as their split."
            if rivals
            else f"Use --split {others}."
        )
        raise FirstreadError(" ".join([f"{named} has no {options.split} images.", *notes, advice]))

    # Asked to group by site, the user wants the sites side by side in one table.
    sites = [""] if "site" in by else studies.sites
    by_site = {site: [image for image in frontals if site in ("", image.site)] for site in sites}
    tasks = [
        task for site, images in by_site.items() if (task := _site_task(observer, site, images, splits, by, options))
    ]
    if not tasks:
        raise FirstreadError(
            f"The model knows none of the findings of {named}: {', '.join(studies.findings)}. "
            "Rename a column with --column NAME=THEIRS, or describe a new finding with --describe."
        )
    tasks[0].left_out = _passed_over(studies, [*splits, *["val"] * any(task.validation for task in tasks)])
    tasks[0].notes += [*(notes if options.split != "all" else ()), *_table_notes(observer, studies, unnamed)]
    if not (options.children or observer.model.manifest.reads_children):
        tasks[0].notes += _children_notes([image for image in frontals if image.split in splits])
    return tasks


def _children_notes(images: Iterable[StudyImage]) -> list[str]:
    """`predict` sees no table, so only a file's own tags have a film left out."""
    if not (children := sum(is_child(image.cells.get("age")) for image in images)):
        return []
    return [
        f"By the table's age column, {children:,} image(s) show children, and the model was not validated on children. "
        "They are scored unless their own tags give that age, as `predict` would read them. See --by age."
    ]


def _site_task(
    observer: Observer, site: str, images: list[StudyImage], splits: Collection[str], by: list[str], options: Options
) -> Task | None:
    reported = any(image.report is not None for image in images)
    scored, sources = _scored_findings(observer, _held(images), FROM_REPORTS if reported else None)
    if not sources:
        return None
    chosen = [image for image in images if image.split in splits]
    patients = {image.patient_id or image.location for image in chosen}
    validation = [each for each in images if each.split == "val" and (each.patient_id or each.location) not in patients]
    size, children = observer.model.image_size, options.children or observer.model.manifest.reads_children
    validates = validation and _needs_validation(scored, options)
    return Task(
        options.split,
        TableExamples(chosen, scored, size, by, children),
        sources,
        by,
        validation=TableExamples(validation, scored, size, (), children) if validates else None,
        keep_thresholds=_not_refitted(scored, options),
        notes=_split_notes(options.split),
        site=site,
    )
