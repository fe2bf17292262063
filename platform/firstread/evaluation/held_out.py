"""Which of a table's images may be scored: never those that the model is known to have learnt from."""

from dataclasses import replace

from firstread.core import storage
from firstread.core.storage import Location
from firstread.datasets import shards as shard_files
from firstread.datasets.labelled import Case, LabelledSet
from firstread.datasets.shards import Shards
from firstread.inference.folder import Manifest


def with_models_splits(labelled: LabelledSet, manifest: Manifest) -> LabelledSet:
    """A table of the very patients that the model was trained on is split again as it was then."""
    if labelled.patient_set != manifest.training.get("data", {}).get("patient_set"):
        return labelled
    if manifest.kind != "reader":
        settings = manifest.settings["finetune"]
        return labelled.with_splits(settings["split_seed"], settings["one_study_per_patient"])
    settings = manifest.settings["data"]
    fractions = {name: settings[name] for name in ("val_fraction", "test_fraction")}
    return labelled.with_splits(settings["seed"], settings["one_study_per_patient"], **fractions)


def _splits_of_run(model: Location, manifest: Manifest) -> dict[str, str]:
    """The training and validation images, where the model still lies beside its shards."""
    folder = storage.join(storage.parent(model), "shards")
    marker = storage.join(folder, shard_files.MANIFEST)
    if not storage.exists(marker) or storage.read_json(marker).get("fingerprint") != manifest.data:
        return {}
    shards = Shards.open(folder)
    return {image: split for split in ("val", "train") for image in shards.rows(split)["image"].to_pylist()}


def hold_out(cases: list[Case], model: Location, manifest: Manifest) -> tuple[list[Case], list[str]]:
    """Every case with a split, and notes on how they got it. Without a split column, all is test that may be."""
    stated = any(case.split for case in cases)
    used = _splits_of_run(model, manifest)
    patients = {case.patient_id: used[case.image] for case in cases if case.patient_id and case.image in used}
    split_cases, moved = [], 0
    for case in cases:
        split = case.split or ("train" if stated else "test")
        in_run = used.get(case.image) or patients.get(case.patient_id)
        if in_run and split not in ("train", in_run):
            split, moved = in_run, moved + 1
        split_cases.append(replace(case, split=split))

    notes = []
    if moved:
        notes.append(f"{moved:,} images are of the model's own training or validation patients, and keep that split.")
    elif not stated:
        notes.append("The table has no split column, so all its images are taken to be new to the model.")
    if blank := stated and sum(not case.split for case in cases):
        notes.append(f"{blank:,} images have a blank split, which counts as train.")
    return split_cases, notes
