"""Gathers what the stages made into a model folder."""

import hashlib

from firstread.core import storage
from firstread.datasets.shards import Shards
from firstread.inference import folder
from firstread.models.finder import OUTLINE, WEIGHTS
from firstread.models.predictor import LABEL_WEIGHTS, PYRAMID_SPECS
from firstread.pipeline.plan import SUMMARY, Plan
from firstread.settings import Settings


def write_model(location: str, shards: Shards, settings: Settings, plan: Plan) -> None:
    lexicon = shards.lexicon()
    pretrained, labels = (storage.join(stage, "network") for stage in (plan.pretrain, plan.labels))
    manifest = folder.Manifest(
        id="",
        synthetic=shards.summary.synthetic,
        image_size=shards.image_size,
        findings=list(lexicon.findings),
        data=shards.fingerprint,
        settings=folder.shareable(settings),
        training={"data": shards.summary.to_dict(), "pretrain": storage.read_json(storage.join(pretrained, SUMMARY))},
    )
    # Each source, where it goes, and which of its files are wanted.
    sources = [
        (pretrained, "", (OUTLINE, WEIGHTS)),
        (labels, "", (LABEL_WEIGHTS, PYRAMID_SPECS)),
        (plan.thresholds, "", None),
        (plan.patterns, folder.PATTERNS, None),
        (storage.join(plan.texts, folder.TEXT_ENCODER), folder.TEXT_ENCODER, None),
    ]
    with folder.new_model_folder(location, manifest) as local:
        storage.write_json(local / folder.LEXICON, lexicon.to_dict())
        shards.view_check().save(local)
        for source, target, wanted in sources:
            for name in storage.list_files(source):
                if wanted is None or name in wanted:
                    storage.write_bytes(local / target / name, storage.read_bytes(storage.join(source, name)))
        # From the content, since a service tells a new model from the old one by its id.
        digests = [hashlib.sha256(storage.read_bytes(local / name)).digest() for name in storage.list_files(local)]
        manifest.id = storage.fingerprint(digests)
