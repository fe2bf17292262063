"""`firstread finetune` as a function: transfer a model's backbone to labelled studies, and score the result.

Each combination of model, tables and settings has its own folder under OUT/stages, so a stopped run resumes, a
finished one is skipped, and nothing trained is overwritten.
"""

from dataclasses import replace
from typing import Any

import msgspec
import torch

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.locks import locked
from firstread.core.progress import say
from firstread.core.storage import Location
from firstread.datasets import shards as shard_files
from firstread.datasets.locations import Datasets
from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.evaluation.card import card_groups, write_card
from firstread.evaluation.evaluate import Options, evaluate_table
from firstread.evaluation.files import METRICS, scores_are_current
from firstread.evaluation.lineage import Cohort, training_step, with_step
from firstread.inference import folder as model_files
from firstread.inference.folder import Manifest
from firstread.models.mavl import Finder
from firstread.models.transfer import Transferred
from firstread.pipeline.executor import Executor
from firstread.pipeline.finetune_data import draw_patients, for_preparation, to_learn
from firstread.pipeline.finetune_training import CHECKPOINTS, NETWORK, START, FinetuneTask
from firstread.pipeline.keys import key
from firstread.pipeline.migration import key_0_2
from firstread.pipeline.plan import SUMMARY
from firstread.pipeline.provenance import with_code
from firstread.pipeline.record import claim
from firstread.pipeline.sharding import Preparation, describe_use, require_every_split, write_left_out
from firstread.pipeline.stages import DIGESTS, is_finished, seal
from firstread.pipeline.start import inherited_view_check, read_start, training_lexicon
from firstread.pipeline.training_log import training_log
from firstread.pipeline.validation import MIN_CHILDREN
from firstread.reports import Labeller
from firstread.settings.data import DataSettings
from firstread.settings.finetune import FinetuneSettings, Kind

RECORD = "finetune.json"
UNUSED = "not_trained_on.patient-data.csv"
_FILMS = "films"


def finetune(
    kind: Kind, model: Location, tables: Datasets, out: Location, settings: FinetuneSettings, executor: Executor
) -> dict[str, Any]:
    """Write OUT/model, metrics.json and report.html, and return the metrics."""
    job = _Finetune(kind, storage.absolute(model), tables, storage.absolute(out), settings)
    with locked(job.out):
        record = claim(job.out, RECORD)
        if is_finished(storage.join(job.work, NETWORK), SUMMARY):
            say("finetune: already done.")
        else:
            job.train(executor)
        for name in (_FILMS, START, CHECKPOINTS):
            storage.remove(storage.join(job.work, name))
        if record.get("scored") != job.name or not job.is_scored():
            job.score()
        scores: dict[str, Any] = storage.read_json(storage.join(job.out, METRICS))
        return scores


class _Finetune:
    def __init__(self, kind: Kind, model: str, tables: Datasets, out: str, settings: FinetuneSettings) -> None:
        self.kind, self.model, self.tables, self.out, self.settings = kind, model, tables, out, settings
        self.source = read_start(model)
        self.image_size = min(1024, settings.image_size * 8 // 7) if settings.image_size else self.source.image_size
        reading = {name: getattr(settings, name) for name in ("one_study_per_patient", "columns", "encoding", "images")}
        data = DataSettings(seed=settings.split_seed, **reading)
        self.labeller = Labeller(training_lexicon(data, model))
        studies = read_studies(tables, data, self.labeller.lexicon, new_findings=True)
        digests = [table.fingerprint for table in studies.tables]
        self.data = digests[0] if len(digests) == 1 else key(digests)
        parts = kind, self.source.id, self.data, replace(settings, checkpoint_s=0)
        earlier = key_0_2(*parts)
        # A run of release 0.2.0 keeps its name, and with it the exact shares in which its patients were drawn.
        is_earlier = earlier is not None and storage.exists(storage.join(out, "stages", f"finetune-{earlier}"))
        self.name = earlier if earlier and is_earlier else key(*parts)
        self.work = storage.join(out, "stages", f"finetune-{self.name}")
        studies = studies.with_splits(data, studies.splitter().by_count(data) if is_earlier else None)
        self.studies, self.findings = to_learn(kind, studies, settings.findings, self.labeller)

    def train(self, executor: Executor) -> None:
        self._write_start()
        try:
            self._fit(self._shards(executor), executor)
        except DamagedFile as error:
            if not error.location.startswith(films := storage.join(self.work, _FILMS)):
                raise
            say(f"{error.location} is incomplete or damaged, so the images are decoded again.")
            storage.remove(films)
            self._fit(self._shards(executor), executor)
        seal(storage.join(self.work, NETWORK))

    def _write_start(self) -> None:
        """The driver builds the untrained network, so the workers need no hub."""
        settings, imagenet = self.settings, self.source.settings["model"]["backbone"]
        with model_files.opened(self.model) as local:
            finder = Finder.load(local)
        if settings.start == "model" and finder.settings.frozen_stages == finder.settings.stages:
            say(
                "This model's backbone was frozen in pretraining, "
                "so --start imagenet would begin from the same weights."
            )
        with torch.random.fork_rng([]):
            torch.manual_seed(settings.seed)
            weights = None if imagenet == "(given)" else imagenet
            network = Transferred.start(self.kind, len(self.findings), finder, weights, settings)
        with storage.new_folder(storage.join(self.work, START), marker=SUMMARY) as local:
            network.save(local)

    def _shards(self, executor: Executor) -> Shards:
        """Kept until training ends, so that a resumed run decodes nothing."""
        if storage.exists(storage.join(folder := storage.join(self.work, _FILMS), shard_files.MANIFEST)):
            return Shards.open(folder)
        patients = [image.patient_id for image in self.studies.images if image.split == "train" and image.is_frontal]
        drawn = draw_patients(patients, self.settings.fraction, self.settings.seed)
        studies = for_preparation(self.studies, drawn)
        check = inherited_view_check(self.model, studies.is_synthetic)
        preparation = Preparation(
            studies, self.labeller, self.image_size, folder, with_code(self.name), inherited_check=check
        )
        shards, left_out, _ = preparation.run(executor)
        if left_out:
            write_left_out(listing := storage.join(self.work, UNUSED), left_out)
        say(describe_use(shards.summary) + (f" Each is listed in {listing}." if left_out else ""))
        require_every_split(shards.summary)
        say(f"Training on {len(drawn):,} of {len(set(patients)):,} patients.")
        preparation.finish(shards)
        return shards

    def _fit(self, shards: Shards, executor: Executor) -> None:
        if not (shards.annotations("train").stated(self.findings) == 1).any():
            say("None of these training images has a finding, so the model can learn nothing. Raise --fraction.")
        task = FinetuneTask(self.kind, shards, self.findings, self.settings, self.work)
        with training_log("Fine-tuning", storage.join(self.work, "tensorboard")) as log:
            executor.train(task, folder=self.work, on_report=log, settings=self.settings)

    def is_scored(self) -> bool:
        try:
            model_files.verify(storage.join(self.out, "model"))
        except FirstreadError:
            return False
        return scores_are_current(self.out) and storage.exists(storage.join(self.out, "model", model_files.CARD))

    def score(self) -> None:
        settings, network, result = self.settings, storage.join(self.work, NETWORK), storage.join(self.out, "model")
        summary, (first, *others) = storage.read_json(storage.join(network, SUMMARY)), self.studies.tables
        storage.write_json(storage.join(self.out, RECORD), {"firstread_finetune": 1})
        storage.remove(storage.join(self.out, METRICS))
        data = {
            "patient_set": first.patient_set,
            "other_patient_sets": [table.patient_set for table in others],
            "split_rule": msgspec.to_builtins(self.studies.split_rule),
        }
        manifest = Manifest(
            id=self.name,
            kind=self.kind,
            synthetic=self.studies.is_synthetic or (self.source.synthetic and settings.start == "model"),
            image_size=self.image_size,
            findings=self.findings,
            data=self.data,
            settings={"finetune": model_files.shareable(settings)},
            training={"source": self.source.id, "data": data, "finetune": summary},
            reads_children=summary.get("validation_children", 0) >= MIN_CHILDREN,
        )
        cohorts = msgspec.convert(summary.get("cohorts", {}), dict[str, Cohort])
        manifest = with_step(manifest, self.source, training_step(manifest, cohorts))
        with model_files.new_model_folder(result, manifest) as local:
            storage.write_json(local / model_files.LEXICON, self.labeller.lexicon.to_dict())
            for name in set(storage.list_files(network)) - {SUMMARY, DIGESTS}:
                storage.write_bytes(local / name, storage.read_bytes(storage.join(network, name)))
        columns = {name for image in self.studies.images for name in image.cells}
        by = [name for name in card_groups(cohorts["test"]) if name in columns] if cohorts else []
        options = Options(by=by, columns=settings.columns, encoding=settings.encoding, images=settings.images)
        write_card(result, evaluate_table(result, self.tables, self.out, options))
        storage.write_json(storage.join(self.out, RECORD), {"firstread_finetune": 1, "scored": self.name, **summary})
