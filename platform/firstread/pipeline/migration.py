"""Takes over what earlier releases stored in a run's folder: shards of format 1, and stages under their old names."""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any

import msgspec
import pyarrow as pa

from firstread.core import storage
from firstread.core.errors import DamagedFile
from firstread.core.tables import Table
from firstread.datasets import shards as shard_files
from firstread.datasets.files import stamps
from firstread.datasets.locations import PHANTOMS
from firstread.datasets.parts import REMAKE, checksum
from firstread.datasets.shards import Shards
from firstread.datasets.splits import SPLITS, SplitRule
from firstread.datasets.studies import Studies
from firstread.lexicon import Lexicon
from firstread.pipeline.keys import changed, encoder_key
from firstread.pipeline.provenance import user_files
from firstread.settings import Settings
from firstread.settings.data import DataSettings

_SCHEDULE = (
    "epochs batch_size optimiser learning_rate backbone_rate_factor weight_decay warmup_epochs final_rate_factor "
    "clip_norm precision seed checkpoint_s"
)
# Release 0.2.0 hashed every one of these.
_SETTINGS_OF_0_2 = {
    "DataSettings": "image_size seed val_fraction test_fraction phantom_patients lexicon one_study_per_patient columns "
    "encoding images radgraph corrections view_check",
    "ModelSettings": "backbone stages frozen_stages image_size text_encoder text_pooling texts width layers "
    "heads dropout design patch_positions cosine_weight",
    "PretrainSettings": f"{_SCHEDULE} alpha beta gamma region_weight unmentioned uncertain sampled_findings augment "
    "painted_nodules cached_views cache_gb withheld descriptions",
    "LabelSettings": f"{_SCHEDULE} network vgg resnet",
    "DraftSettings": "threshold_rule min_patients min_training_cases min_validation_cases rule_out_sensitivity "
    "side_accuracy detail_accuracy",
    "FinetuneSettings": f"{_SCHEDULE} start fraction findings min_epoch_images transformer_rate_factor augment mirror "
    "backbone stages frozen_stages image_size decoder_width split_seed one_study_per_patient columns encoding images",
}
_IMAGES_AT_ONCE = 256


def key_0_2(*parts: Any) -> str | None:
    """The digest that release 0.2.0 gave these values and settings. None where a later setting is in use."""
    plain = []
    for part in parts:
        if is_dataclass(part):
            known = _SETTINGS_OF_0_2[type(part).__name__].split()
            if not set(changed(part)) <= set(known):
                return None
            part = {field.name: getattr(part, field.name) for field in fields(part) if field.name in known}
        plain.append(part)
    return storage.fingerprint(*plain)


def stage_names_0_2(content: str, texts: str, settings: Settings) -> tuple[str, str | None] | None:
    """The keys of the two training stages, from the shards' content and the name of the text vectors' folder."""
    model, labels = settings.model, replace(settings.labels, checkpoint_s=0)
    pretrain = key_0_2(content, texts, encoder_key(model.backbone), model, replace(settings.pretrain, checkpoint_s=0))
    if pretrain is None or settings.start_from:
        return None
    backbones = [encoder_key(labels.vgg), encoder_key(labels.resnet)]
    return pretrain, key_0_2(pretrain, labels, backbones, settings.drafts.min_patients)


def split_rule_of(shards: Shards, settings: DataSettings) -> SplitRule | None:
    """Format 1 drew exact shares, and stored only the outcome."""
    ids = {split: set(shards.column(split, "patient_id").to_pylist()) for split in SPLITS}
    return SplitRule.recovered(ids, settings)


def made_from(shards: Shards, studies: Studies | None, settings: DataSettings, lexicon: Lexicon) -> bool:
    """Whether shards of format 1 were made from these inputs, which are the phantoms without studies."""
    files, written = user_files(settings), storage.stamp(storage.join(shards.folder, shard_files.MANIFEST))
    overrides = len(files.keys() & {"radgraph", "corrections"})
    same_settings = (
        shards.image_size == settings.image_size
        and shards.lexicon().additions == lexicon.additions
        and len(shards.summary.overrides) == overrides
    )
    if not written or not same_settings:
        return False
    if studies is None:
        return not files and _same_phantoms(storage.join(shards.folder, PHANTOMS, "pairs.csv"), settings)
    if len(studies.tables) > 1 or len(studies.listings) != shards.summary.rows:
        return False
    studies = studies.with_splits(settings, studies.splitter().by_count(settings))
    given = {(each.listing.row, each.location, each.patient_id, each.split, each.report) for each in studies.images}
    stored = pa.concat_tables(
        shards.rows(split).select(["row", "image", "patient_id", "split", "report"]) for split in SPLITS
    )
    changes = stamps([*(image.location for image in studies.images), *map(storage.absolute, files.values())]).values()
    untouched = all(changed_at <= written[1] for _, changed_at in changes)
    return untouched and given.issuperset(zip(*stored.to_pydict().values(), strict=True))


def _same_phantoms(table: str, settings: DataSettings) -> bool:
    splits = {row["patient_id"]: row["split"] for row in Table(table)} if storage.exists(table) else {}
    rule = SplitRule.by_count(splits, settings)
    return len(splits) == settings.phantom_patients and all(rule.draw(name) == splits[name] for name in splits)


def upgraded(shards: Shards, inputs: str, rule: SplitRule | None) -> Shards:
    """The same shards at today's format. Their pixels are checked against the digest of their content on the way."""
    records, checksums = [], dict[str, list[int]]()
    for split in SPLITS:
        columns = (shards.column(split, name).to_pylist() for name in ("row", "patient_id", "_labels"))
        for row, patient, labels, (digest, crc) in zip(*columns, _digests(shards, split), strict=True):
            records.append((row, digest + f"{split} {patient} {labels}".encode()))
            checksums.setdefault(split, []).append(crc)
    digest_of_all = hashlib.sha256(b"".join(record for _, record in sorted(records))).hexdigest()
    content = storage.fingerprint(digest_of_all, storage.read_json(storage.join(shards.folder, shard_files.LEXICON)))
    if shards.content not in (content, shards.fingerprint):
        raise DamagedFile(storage.join(shards.folder, shard_files.PARTS), REMAKE)
    for split in SPLITS:
        shards.replace_column(split, "_checksum", checksums[split])
    summary = msgspec.structs.replace(shards.summary, split_rule=rule)
    (shards := replace(shards, inputs=inputs, summary=summary, format=shard_files.FORMAT)).write_manifest()
    return shards


def _digests(shards: Shards, split: str) -> Iterator[tuple[bytes, int]]:
    pixels = shards.pixels(split)
    for start in range(0, len(pixels), _IMAGES_AT_ONCE):
        for image in pixels[start : start + _IMAGES_AT_ONCE]:
            yield hashlib.sha256(image.tobytes()).digest()[:16], checksum(image)
