"""Gathers what the stages made into a model folder."""

from firstread.core import storage
from firstread.core.digests import digest_folder
from firstread.datasets.shards import Shards
from firstread.evaluation.lineage import cohorts_of, training_step, with_step
from firstread.inference import folder
from firstread.models.predictor import LABEL_WEIGHTS, PYRAMID_SPECS
from firstread.models.weights import OUTLINE, WEIGHTS
from firstread.pipeline.int8 import add_int8
from firstread.pipeline.plan import SUMMARY, Plan
from firstread.pipeline.pretrain import text_vectors
from firstread.pipeline.stages import DIGESTS
from firstread.pipeline.validation import MIN_CHILDREN, Validation, validation_notes
from firstread.settings import Settings


def write_model(location: str, shards: Shards, settings: Settings, plan: Plan) -> None:
    lexicon = shards.lexicon()
    pretrained, labels = (storage.join(stage, "network") for stage in (plan.pretrain, plan.labels))
    # The cache may have been cleared since training.
    text_vectors(lexicon, settings, plan.cache)
    decision = storage.read_json(storage.join(plan.thresholds, folder.DECISION))
    training = {
        "data": shards.summary.to_dict(),
        "pretrain": storage.read_json(storage.join(pretrained, SUMMARY)),
        "validation_notes": validation_notes(decision, list(shards.summary.sites), settings.start_from),
    }
    if start := folder.read_manifest(settings.start_from) if settings.start_from else None:
        training["source"] = start.id
    manifest = folder.Manifest(
        id="",
        synthetic=shards.summary.synthetic or bool(start and start.synthetic),
        image_size=shards.image_size,
        findings=list(lexicon.findings),
        data=shards.fingerprint,
        settings=folder.shareable(settings),
        training=training,
        reads_children=shards.summary.validation_children >= MIN_CHILDREN,
    )
    manifest = with_step(manifest, start, training_step(manifest, cohorts_of(shards)))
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
                if name in wanted if wanted else name != DIGESTS:
                    storage.write_bytes(local / target / name, storage.read_bytes(storage.join(source, name)))
        manifest.training["int8"] = add_int8(local, manifest, Validation.of_run(shards, plan))
        # From the content, since a service tells a new model from the old one by its id.
        manifest.id = storage.fingerprint([*map(bytes.fromhex, digest_folder(local).values())])
