"""`firstread finetune` as a function: transfer a model's backbone to a labelled set, and score the result.

Each combination of model, table and settings has its own folder under OUT/stages, so a stopped run resumes, a
finished one is skipped, and nothing trained is overwritten.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import torch

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import say
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.datasets.files import LeftOut
from firstread.datasets.labelled import LabelledSet, read_labelled
from firstread.evaluation.evaluate import Options, evaluate_table
from firstread.evaluation.examples import Truth
from firstread.evaluation.files import METRICS
from firstread.images.view_check import ViewCheck
from firstread.inference import folder as model_files
from firstread.inference.folder import Manifest
from firstread.lexicon import Lexicon
from firstread.models.finder import Finder
from firstread.models.transferred import Transferred
from firstread.pipeline.executor import Executor
from firstread.pipeline.finetune_data import draw_patients, prepare_cases, truth_to_learn
from firstread.pipeline.finetune_training import CHECKPOINTS, NETWORK, START, FinetuneTask
from firstread.pipeline.monitor import training_monitor
from firstread.pipeline.plan import SUMMARY
from firstread.pipeline.run import claim
from firstread.reports import Labeller
from firstread.settings.finetune import FinetuneSettings, Kind

RECORD = "finetune.json"
UNUSED = "not_trained_on.patient-data.csv"
_FILMS = "films"


def read_source(model: Location) -> Manifest:
    source = model_files.read_manifest(model)
    if source.kind != "reader":
        raise FirstreadError(f"{model} is already a fine-tuned {source.kind}. Start from a model from `firstread run`.")
    return source


def finetune(
    kind: Kind, model: Location, table: Location, out: Location, settings: FinetuneSettings, executor: Executor
) -> dict[str, Any]:
    """Write OUT/model, metrics.json and report.html, and return the metrics."""
    source, out, lexicon = read_source(model), storage.absolute(out), Lexicon.load()
    reading: dict[str, Any] = {"columns": settings.columns, "encoding": settings.encoding, "images": settings.images}
    labelled = read_labelled(table, lexicon, **reading).with_splits(settings.split_seed, settings.one_study_per_patient)
    truth = truth_to_learn(kind, labelled, settings.findings, Labeller(lexicon))
    key = storage.fingerprint(kind, source.id, labelled.fingerprint, replace(settings, checkpoint_s=0))
    record, work = claim(out, RECORD), storage.join(out, "stages", f"finetune-{key}")
    synthetic_table = any(case.cells.get("synthetic") == "1" for case in labelled.cases)
    manifest = Manifest(
        id=key,
        kind=kind,
        synthetic=synthetic_table or (source.synthetic and settings.start == "model"),
        image_size=min(1024, settings.image_size * 8 // 7) if settings.image_size else source.image_size,
        findings=truth.findings,
        data=labelled.fingerprint,
        settings={"finetune": model_files.shareable(settings)},
        training={"source": source.id, "data": {"patient_set": labelled.patient_set}},
    )

    if storage.exists(storage.join(work, NETWORK, SUMMARY)):
        say("finetune: already done.")
    else:
        _write_start(kind, len(truth.findings), model, source, settings, storage.join(work, START))
        # A view check fitted to phantoms would refuse some real films, and the other way round.
        check = ViewCheck.load(model) if source.synthetic == synthetic_table else None
        _train(labelled, truth, check, manifest.image_size, settings, work, executor)
    for name in (_FILMS, START, CHECKPOINTS):
        storage.remove(storage.join(work, name))

    result, metrics = storage.join(out, "model"), storage.join(out, METRICS)
    if record.get("scored") != key or not (storage.exists(metrics) and storage.exists(result)):
        summary = storage.read_json(storage.join(work, NETWORK, SUMMARY))
        storage.write_json(storage.join(out, RECORD), {"firstread_finetune": 1})
        storage.remove(metrics)
        manifest.training["finetune"] = summary
        _write_model(result, manifest, storage.join(work, NETWORK))
        evaluate_table(result, table, out, Options(**reading))
        storage.write_json(storage.join(out, RECORD), {"firstread_finetune": 1, "scored": key, **summary})
    scores: dict[str, Any] = storage.read_json(metrics)
    return scores


def _write_start(
    kind: Kind, classes: int, model: Location, source: Manifest, settings: FinetuneSettings, folder: str
) -> None:
    """The driver builds the untrained network, so the workers need no hub."""
    with model_files.opened(model) as local:
        finder = Finder.load(local)
    if settings.start == "model" and finder.settings.frozen_stages == finder.settings.stages:
        say("This model's backbone was frozen in pretraining, so --start imagenet would begin from the same weights.")
    imagenet = source.settings["model"]["backbone"]
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        network = Transferred.start(kind, classes, finder, None if imagenet == "(given)" else imagenet, settings)
    with storage.new_folder(folder, marker=SUMMARY) as local:
        network.save(local)


def _train(
    labelled: LabelledSet,
    truth: Truth,
    check: ViewCheck | None,
    size: int,
    settings: FinetuneSettings,
    work: str,
    executor: Executor,
) -> None:
    patients = [case.patient_id for case in labelled.cases if case.split == "train"]
    drawn = draw_patients(patients, settings.fraction, settings.seed)
    cases = [case for case in labelled.cases if case.split != "train" or case.patient_id in drawn]
    data = prepare_cases(cases, truth, check, size, storage.join(work, _FILMS), executor)
    say(
        f"Training on {len(data.train.truth):,} images from {len(drawn):,} of {len(set(patients)):,} patients, "
        f"and validating on {len(data.val.truth):,}."
    )
    if left_out := sorted([*labelled.left_out, *data.left_out]):
        write_csv(listing := storage.join(work, UNUSED), LeftOut._fields, left_out)
        reasons = Counter(row.reason.value for row in left_out).most_common()
        say(f"Left out: {', '.join(f'{count:,} {reason}' for reason, count in reasons)}. Each is listed in {listing}.")
    if not (data.train.truth == 1).any():
        say("None of these training images has a finding, so the model can learn nothing. Raise --fraction.")
    task = FinetuneTask(data._replace(left_out=[]), truth.findings, settings, work)
    with training_monitor("Fine-tuning", storage.join(work, "tensorboard")) as monitor:
        executor.train(task, folder=work, on_report=monitor)


def _write_model(location: str, manifest: Manifest, network: str) -> None:
    with model_files.new_model_folder(location, manifest) as local:
        for name in set(storage.list_files(network)) - {SUMMARY}:
            storage.write_bytes(local / name, storage.read_bytes(storage.join(network, name)))
