"""The films that a model is calibrated on. They are read, checked and labelled exactly as `run` prepares its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from firstread.core.errors import FirstreadError
from firstread.core.progress import say
from firstread.core.storage import Location
from firstread.core.threads import loading_threads, mapped_ahead
from firstread.datasets.corrections import label_overrides
from firstread.datasets.files import LeftOut
from firstread.datasets.locations import Datasets, dataset_list
from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.datasets.splits import AS_STATED
from firstread.datasets.studies import UNNAMED, Studies
from firstread.evaluation.held_out import unseen_by
from firstread.evaluation.observer import Observer
from firstread.inference.folder import Manifest
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import LocalExecutor, Work
from firstread.pipeline.sharding import REFIT_FROM, Preparation
from firstread.reports import Labeller
from firstread.settings.data import DataSettings

SPLIT = "train"
"""The split of the shards that holds all the films, since that is the one which a view check is fitted to."""
_REFUSES_TOO_MANY, _FILMS_TO_LEARN_FROM = 0.01, 100


class _Threads(LocalExecutor):
    def map_tables(
        self, work: Work, tables: Sequence[pa.Table], *, cpu_s: float | None = None, holds_model: bool = False
    ) -> Iterator[pa.Table]:
        return mapped_ahead(work, tables, loading_threads())


def open_studies(
    tables: Datasets, settings: DataSettings, lexicon: Lexicon, model: Location, manifest: Manifest
) -> tuple[Studies, dict[str, int]]:
    """The images that are neither test nor the model's own training images, and the counts of those that are."""
    studies = read_studies(tables, settings, lexicon, new_findings=True)
    if manifest.kind != "reader" and len(manifest.findings) == 1:
        studies = studies.naming_masks(manifest.findings[0])
    named = " and ".join(dataset_list(tables))
    held = {name for image in studies.images for name in (*image.labels, *image.drawn)}
    if held.isdisjoint(manifest.findings) and not (
        "reports" in studies.kinds and lexicon.findings.keys() & manifest.findings
    ):
        raise FirstreadError(
            f"The model knows none of the findings of {named}: {', '.join(studies.findings) or 'it names none'}. "
            "Rename a column with --column NAME=THEIRS, or describe a new finding with --describe."
        )
    notes = list(studies.notes)
    if unknown := [name for name in studies.findings if name not in (*manifest.findings, UNNAMED)]:
        notes.append(f"Not used, since the model does not know them: {', '.join(unknown)}. See --describe.")

    tests = {(listing.table, listing.row) for listing in studies.listings if listing.split == "test"}
    studies, aside = unseen_by(studies.with_splits(settings, AS_STATED, refit=False), model, manifest)
    if not any(image.is_frontal for image in studies.images):
        raise FirstreadError(
            f"{named} leaves no frontal film to calibrate on: {aside['test']:,} images are test images, and "
            f"{aside['train']:,} are of patients whom the model was trained on."
        )
    left_out = [row for row in studies.left_out if (row.table, row.row) not in tests]
    studies = studies.about(manifest.findings).mapped(lambda image: image.in_split(SPLIT))
    return replace(studies, left_out=left_out, notes=notes), aside


def prepare_films(
    studies: Studies, settings: DataSettings, observer: Observer, scratch: str
) -> tuple[Shards, list[LeftOut]]:
    model, labeller = observer.model, Labeller(observer.lexicon)
    # A view check of release 0.2.0 is refitted whatever it refuses, since it cannot notice anatomy that is cut off.
    tolerated = _REFUSES_TOO_MANY if model.view_check.cuts else -1
    preparation = Preparation(
        studies,
        labeller,
        model.image_size,
        scratch,
        "calibrate",
        overrides=label_overrides(settings, labeller),
        # One that was fitted to phantoms would refuse some real films, and the other way round.
        inherited_check=model.view_check if model.manifest.synthetic == studies.is_synthetic else None,
        refit_from=(*REFIT_FROM, (tolerated, _FILMS_TO_LEARN_FROM)),
    )
    shards, left_out, _ = preparation.run(_Threads())
    # The summary's further notes advise on training.
    for note in (*studies.notes, *shards.summary.notes[: len(preparation.overrides)]):
        say(note)
    if not (shards.count(SPLIT) and (shards.column(SPLIT, "_site").to_numpy() == 0).any()):
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in shards.summary.left_out.items())
        raise FirstreadError(f"No image of {studies.sites[0]} is left to calibrate on. Left out: {reasons}.")
    return shards, left_out
