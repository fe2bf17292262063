"""The first stage: tables become shards, unless the folder already holds those of these very inputs."""

from dataclasses import replace

import msgspec

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.progress import say
from firstread.core.storage import Location
from firstread.datasets import phantoms
from firstread.datasets import shards as shard_files
from firstread.datasets.corrections import label_overrides
from firstread.datasets.locations import PHANTOMS, Datasets, dataset_list
from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.datasets.splits import SplitRule
from firstread.datasets.studies import Studies
from firstread.evaluation.held_out import split_rule_of_model
from firstread.images.view_check import ViewCheck
from firstread.lexicon import Lexicon
from firstread.pipeline import migration
from firstread.pipeline.executor import Executor
from firstread.pipeline.provenance import inputs_fingerprint, labeller_fingerprint, view_check_folder, with_code
from firstread.pipeline.sharding import Preparation, Prepared, describe_use, require_every_split
from firstread.pipeline.start import inherited_view_check, read_start, training_lexicon
from firstread.reports import Labeller
from firstread.settings.data import DataSettings

_SPLITS = "splits.json"


class _KeptSplits(msgspec.Struct):
    """A folder keeps its rule for as long as the same seed and shares are asked for."""

    asked: SplitRule
    rule: SplitRule


def prepared(
    datasets: Datasets | None,
    folder: Location,
    settings: DataSettings,
    executor: Executor,
    start_from: str | None = None,
) -> Shards:
    """The shards in `folder`, which are written first unless they were made from these inputs. No dataset is phantoms.

    Called again after a stop, it keeps the finished parts.
    """
    folder, lexicon = storage.absolute(folder), training_lexicon(settings, start_from)
    studies = read_studies(datasets, settings, lexicon) if datasets and dataset_list(datasets) else None
    inputs = inputs_fingerprint(studies, settings, start_from)
    if storage.exists(storage.join(folder, shard_files.MANIFEST)):
        try:
            stored = Shards.open(folder)
            if stored.format == 1:
                _keep_rule(folder, settings, rule := migration.split_rule_of(stored, settings))
                if not start_from and migration.made_from(stored, studies, settings, lexicon):
                    stored = migration.upgraded(stored, inputs, rule)
            if stored.inputs == inputs:
                say("prepare: already done.")
                return stored
        except DamagedFile as error:
            say(f"{error.location} is incomplete or damaged, so the shards are made again.")

    studies = studies or _draw_phantoms(storage.join(folder, PHANTOMS), settings, lexicon)
    studies = _for_training(studies, settings, lexicon, start_from, _kept_rule(folder, settings))
    _keep_rule(folder, settings, studies.split_rule)
    preparation = _preparation(studies, settings, lexicon, start_from, folder, with_code(inputs, studies.split_rule))
    shards, left_out, _ = preparation.run(executor)
    listed = f" Each is listed in {storage.join(folder, shard_files.LEFT_OUT)}." if left_out else ""
    say("\n".join([describe_use(shards.summary) + listed, *studies.notes, *shards.summary.notes]))
    require_every_split(shards.summary)
    preparation.finish(shards := replace(shards, inputs=inputs, labeller=labeller_fingerprint(lexicon)))
    return shards


def discard_shards(folder: str) -> None:
    """The next `prepared` makes every part again. The splits stay."""
    for name in (shard_files.MANIFEST, shard_files.UNFINISHED):
        storage.remove(storage.join(folder, name))


def surveyed(
    datasets: Datasets, settings: DataSettings, executor: Executor, scratch: str, start_from: str | None = None
) -> tuple[Prepared, list[str]]:
    """What `prepared` would use and leave out, by the same steps, and its notes. `scratch` gets no pixels."""
    lexicon = training_lexicon(settings, start_from)
    studies = _for_training(read_studies(datasets, settings, lexicon), settings, lexicon, start_from, None)
    preparation = _preparation(studies, settings, lexicon, start_from, scratch, "survey")
    return replace(preparation, keep_pixels=False).run(executor), studies.notes


def _draw_phantoms(folder: str, settings: DataSettings, lexicon: Lexicon) -> Studies:
    say(f"Drawing synthetic films of {settings.phantom_patients:,} phantom patients.")
    storage.remove(folder)
    fractions = {"val_fraction": settings.val_fraction, "test_fraction": settings.test_fraction}
    table = phantoms.write_phantoms(folder, settings.phantom_patients, settings.seed, **fractions)
    return read_studies(table, DataSettings(), lexicon)


def _for_training(
    studies: Studies, settings: DataSettings, lexicon: Lexicon, start_from: str | None, rule: SplitRule | None
) -> Studies:
    """In their splits, and with the targets that the model can learn."""
    if "reports" not in studies.kinds and not start_from:
        raise FirstreadError(
            "No table has a column 'report', and drafts take their wording from reports. Name yours with --column "
            "report=THEIRS, add a table of reports, or continue a model that has wording with --from MODEL."
        )
    notes = list(studies.notes)
    if unknown := [name for name in studies.findings if name not in lexicon.findings]:
        notes.append(
            f"These findings are not learnt, since the lexicon lacks them: {', '.join(unknown)}. "
            "Add them with data.lexicon."
        )
    if any(mask.finding is None for image in studies.images for mask in image.masks):
        notes.append("Masks that name no finding are not learnt. Give their table a `finding` column.")
    # Patients whom the starting model learnt from must not become test patients.
    rule = rule or (split_rule_of_model(read_start(start_from), studies) if start_from else None)
    return replace(studies.about(lexicon.findings).with_splits(settings, rule), notes=notes)


def _preparation(
    studies: Studies, settings: DataSettings, lexicon: Lexicon, start_from: str | None, folder: str, fingerprint: str
) -> Preparation:
    labeller, borrowed = Labeller(lexicon), view_check_folder(settings)
    return Preparation(
        studies,
        labeller,
        settings.image_size,
        folder,
        fingerprint,
        overrides=label_overrides(settings, labeller),
        borrowed_check=ViewCheck.load(borrowed) if borrowed else None,
        inherited_check=inherited_view_check(start_from, studies.is_synthetic) if start_from else None,
    )


def _kept_rule(folder: str, settings: DataSettings) -> SplitRule | None:
    if not storage.exists(file := storage.join(folder, _SPLITS)):
        return None
    kept = msgspec.convert(storage.read_json(file), _KeptSplits)
    return kept.rule if kept.asked == SplitRule.by_share(settings) else None


def _keep_rule(folder: str, settings: DataSettings, rule: SplitRule | None) -> None:
    if rule:
        kept = _KeptSplits(SplitRule.by_share(settings), rule)
        storage.write_json(storage.join(folder, _SPLITS), msgspec.to_builtins(kept))
