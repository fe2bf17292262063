"""After an upgrade, a finished run's reports are read again by the new labeller. Pixels and splits stay."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache

import msgspec
import pyarrow as pa

from firstread.core import storage
from firstread.core.progress import say
from firstread.datasets import shards as shard_files
from firstread.datasets.annotations import NO_REPORT
from firstread.datasets.corrections import label_overrides
from firstread.datasets.shards import Shards, count_cases
from firstread.datasets.splits import SPLITS
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import Executor, cpu_seconds
from firstread.pipeline.provenance import labeller_fingerprint
from firstread.reports import LabelledReport, Labeller
from firstread.settings.data import DataSettings

_REPORTS_A_TASK = 5000


@dataclass(frozen=True)
class _LabelTexts:
    labeller: Labeller

    def __call__(self, task: pa.Table) -> pa.Table:
        return task.append_column(
            "labels", [[self.labeller.label(text).to_json() for text in task["report"].to_pylist()]]
        )


def _meaning(report: LabelledReport) -> tuple[object, ...]:
    """All that training reads of a report."""
    return report.labels, report.complete, {(each.ffl, each.site, each.hedge) for each in report.findings}


def relabelled(shards: Shards, settings: DataSettings, lexicon: Lexicon, executor: Executor) -> Shards:
    """Where no label changes, neither does the shards' content, so nothing is trained again."""
    if shards.labeller == (rules := labeller_fingerprint(lexicon)):
        return shards
    labels = _new_labels(shards, settings, Labeller(lexicon), executor)
    studies: dict[tuple[str, str], tuple[LabelledReport, LabelledReport]] = {}
    for split in SPLITS:
        rows = shards.rows(split).select(["patient_id", "study_id", "report"]).to_pylist()
        for row, old, new in zip(rows, shards.reports(split), labels[split], strict=True):
            if row["report"] is not None:
                studies[row["patient_id"], row["study_id"] + row["report"]] = old, new
    differing = [(old, new) for old, new in studies.values() if _meaning(old) != _meaning(new)]
    if not differing:
        say(
            f"This release's labeller changes no label of the {len(studies):,} reports, "
            "so the model is not trained again."
        )
        (shards := replace(shards, labeller=rules)).write_manifest()
        return shards

    calls = sum(
        old.labels.get(name) != new.labels.get(name) for old, new in differing for name in old.labels | new.labels
    )
    say(
        f"This release's labeller reads {len(differing):,} of the {len(studies):,} reports differently: {calls:,} "
        "labels changed, apart from details such as sides. The model is trained again. The earlier training is kept."
    )
    digest = hashlib.sha256()
    for split in SPLITS:
        shards.replace_column(split, "_labels", stored := [report.to_json() for report in labels[split]])
        digest.update("".join(stored).encode())
    storage.write_json(storage.join(shards.folder, shard_files.LEXICON), lexicon.to_dict())
    content, fingerprint = (
        storage.fingerprint(old, digest.hexdigest(), rules) for old in (shards.content, shards.fingerprint)
    )
    shards = replace(shards, content=content, fingerprint=fingerprint, labeller=rules)
    (
        shards := replace(shards, summary=msgspec.structs.replace(shards.summary, cases=count_cases(shards)))
    ).write_manifest()
    return shards


def _new_labels(
    shards: Shards, settings: DataSettings, labeller: Labeller, executor: Executor
) -> dict[str, list[LabelledReport]]:
    rows = {split: shards.rows(split).select(["study_id", "image", "report"]).to_pylist() for split in SPLITS}
    texts = list({row["report"]: None for split in SPLITS for row in rows[split] if row["report"] is not None})
    tasks = [pa.table({"report": texts[at : at + _REPORTS_A_TASK]}) for at in range(0, len(texts), _REPORTS_A_TASK)]
    stored: dict[str | None, str] = {None: NO_REPORT.to_json()}
    for done in executor.map_tables(_LabelTexts(labeller), tasks, cpu_s=cpu_seconds(reports=len(texts))):
        stored |= zip(done["report"].to_pylist(), done["labels"].to_pylist(), strict=True)
    read = cache(lambda text: LabelledReport.from_json(stored[text]))
    labels = {split: [read(row["report"]) for row in rows[split]] for split in SPLITS}
    for override in label_overrides(settings, labeller):
        for split, its_rows in rows.items():
            labels[split] = [override.apply(*pair) for pair in zip(its_rows, labels[split], strict=True)]
    return labels
