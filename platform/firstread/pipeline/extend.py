"""More reports for a finished model's pattern database, with no training."""

from collections import Counter
from collections.abc import Iterable

import msgspec
import pyarrow as pa

from firstread import __version__
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import say
from firstread.core.storage import Location
from firstread.drafting import PatternDatabase
from firstread.evaluation.card import update_card
from firstread.evaluation.lineage import Step, with_step
from firstread.inference import folder
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import Executor
from firstread.pipeline.index import digest_reports
from firstread.reports.sources import Report

_LISTED = 20


def extend_model(model: Location, reports: Iterable[Report], out: Location, executor: Executor) -> None:
    manifest = folder.read_manifest(model)
    if manifest.kind != "reader":
        raise FirstreadError(f"{model} is a fine-tuned {manifest.kind}, which has no pattern database.")
    if f"{storage.absolute(out)}/".startswith(f"{storage.absolute(model)}/"):
        raise FirstreadError(f"--out must lie outside {model}, which is left as it is.")
    if storage.exists(out) and (not storage.is_folder(out) or storage.list_files(out)):
        raise FirstreadError(f"{out} already exists. Choose a new --out, or remove it first.")

    # A pairs table has a row for each image of a study.
    studies = {(report.key.get("study_id") or place, report.text): place for place, report in enumerate(reports, 1)}
    texts, numbers = [text for _, text in studies], list(studies.values())
    with folder.opened(model) as local:
        lexicon = Lexicon.from_dict(storage.read_json(local / folder.LEXICON))
        database = PatternDatabase.load(local / folder.PATTERNS, lexicon)
        digests = dict(digest_reports(pa.table({"report": pa.array(texts, pa.large_string())}), lexicon, executor))
        if not digests:
            raise FirstreadError("None of the reports can be labelled. `firstread label` says why.")
        if left_out := [str(number) for place, number in enumerate(numbers) if place not in digests]:
            listed = ", ".join(left_out[:_LISTED]) + (", ..." if len(left_out) > _LISTED else "")
            say(f"Left out {len(left_out):,} unlabelled (input numbers {listed}). `firstread label` says why.")
        added = Counter(digests.values())
        extended = database.extended(added)
        made = {"extends": manifest.id, "patterns": extended.counts}
        copy = msgspec.structs.replace(
            manifest, id=storage.fingerprint(manifest.id, sorted(added.items())), training=manifest.training | made
        )
    copy = with_step(copy, manifest, Step("add-reports", __version__, manifest.id))
    with folder.new_model_folder(out, copy) as new:
        folder.copy_model(model, new)
        extended.save(new / folder.PATTERNS)
        folder.write_manifest(new, copy)
        update_card(new)
    before, after = database.counts, extended.counts
    say(
        f"Added {len(digests):,} reports: {after['patterns']:,} patterns (from {before['patterns']:,}) and "
        f"{after['sentences']:,} sentences (from {before['sentences']:,}). Wrote {out}."
    )
