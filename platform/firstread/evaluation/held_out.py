"""Which of a table's images may be scored: never those that the model is known to have learnt from."""

from dataclasses import replace

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.datasets.shards import Shards
from firstread.datasets.splits import SplitRule
from firstread.datasets.studies import Studies
from firstread.inference.folder import Manifest
from firstread.settings.data import DataSettings


def data_settings_of(manifest: Manifest) -> DataSettings:
    """How the model's patients were named and drawn."""
    stored = manifest.settings["data" if manifest.kind == "reader" else "finetune"]
    shares = {name: stored[name] for name in ("val_fraction", "test_fraction") if name in stored}
    seed = stored["seed" if manifest.kind == "reader" else "split_seed"]
    return DataSettings(seed=seed, one_study_per_patient=stored["one_study_per_patient"], **shares)


def split_rule_of_model(manifest: Manifest, studies: Studies) -> SplitRule | None:
    """The rule that split the model's data, if one of these tables has the very patients of one of its own."""
    data = manifest.training.get("data", {})
    own = {data.get("patient_set"), *data.get("other_patient_sets", ())}
    if not (same := [table for table in studies.tables if table.patient_set in own]):
        return None
    if "split_rule" in data:
        return msgspec.convert(data["split_rule"], SplitRule)
    # Release 0.2.0 gave the patients of its one table their exact shares.
    listings = [listing for listing in studies.listings if listing.table == same[0].name]
    return replace(studies, listings=listings).splitter().by_count(data_settings_of(manifest))


def _splits_of_run(model: Location, manifest: Manifest) -> dict[str, str]:
    """The training and validation images, where the model still lies beside its shards."""
    try:
        shards = Shards.open(storage.join(storage.parent(model), "shards"))
    except FirstreadError:
        return {}
    if shards.fingerprint != manifest.data:
        return {}
    return {image: split for split in ("val", "train") for image in shards.column(split, "image").to_pylist()}


def hold_out(studies: Studies, model: Location, manifest: Manifest) -> tuple[Studies, list[str]]:
    """Every image with a split, and notes on how they got it. Without a split column, all is test that may be."""
    if rule := split_rule_of_model(manifest, studies):
        studies = studies.with_splits(data_settings_of(manifest), rule, refit=False)
    images, used = studies.images, _splits_of_run(model, manifest)
    stating = {image.listing.table for image in images if image.split}
    patients = {
        image.patient_id: used[image.location] for image in images if image.patient_id and image.location in used
    }
    split_images, moved = [], 0
    for image in images:
        split = image.split or ("train" if image.listing.table in stating else "test")
        in_run = used.get(image.location) or patients.get(image.patient_id)
        if in_run and split not in ("train", in_run):
            split, moved = in_run, moved + 1
        split_images.append(image.in_split(split))

    notes = []
    if moved:
        notes.append(f"{moved:,} images are of the model's own training or validation patients, and keep that split.")
    elif any(image.listing.table not in stating for image in images):
        notes.append("The table has no split column, so all its images are taken to be new to the model.")
    if blank := sum(not image.split and image.listing.table in stating for image in images):
        notes.append(f"{blank:,} images have a blank split, which counts as train.")
    return replace(studies, images=split_images), notes
