"""`firstread monitor` as a function: a store's or a batch's readings, watched for drift and set against reports."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import groupby, islice
from typing import Any

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.drafting.labels import is_critical
from firstread.evaluation.files import REPORT
from firstread.evaluation.pages import write_page
from firstread.inference.folder import LEXICON, read_manifest
from firstread.inference.reference import Reference, kept_reference
from firstread.lexicon import Lexicon
from firstread.monitoring import signals, signed, streams, wording
from firstread.monitoring.batches import batch_logs
from firstread.monitoring.files import DISAGREEMENTS, SUMMARY
from firstread.monitoring.log import Log
from firstread.monitoring.signed import Disagreement, SignedStudies
from firstread.monitoring.weeks import watch
from firstread.store import stored_readings
from firstread.store.database import DATABASE

_READINGS_AT_ONCE = 1024


def _store_logs(folder: Location) -> Iterator[tuple[str, Log]]:
    for model, made in groupby(stored_readings(folder), lambda stored: stored[1].model):
        dated = ((received.date(), reading) for received, reading in made)
        while part := list(islice(dated, _READINGS_AT_ONCE)):
            yield model or "", Log.of_readings(part)


def _logs_by_model(readings: Location) -> dict[str, list[Log]]:
    """The model of the last reading comes last."""
    if not storage.is_folder(readings):
        raise FirstreadError(
            f"There is no folder at {readings}. Give a --store of `serve`, or an --out of `batch predict`."
        )
    is_store = storage.exists(storage.join(readings, DATABASE))
    logs: dict[str, list[Log]] = defaultdict(list)
    for model, log in _store_logs(readings) if is_store else batch_logs(readings):
        logs[model] = logs.pop(model, [])
        logs[model].append(log)
    if not logs:
        cause = (
            "holds no readings yet" if is_store else "is neither a --store of `serve` nor an --out of `batch predict`"
        )
        raise FirstreadError(f"{readings} {cause}.")
    return logs


def _lexicon_of(model: Location | None) -> Lexicon:
    stored = model and storage.exists(file := storage.join(model, LEXICON))
    return Lexicon.from_dict(storage.read_json(file)) if stored else Lexicon.load()


def monitor(
    readings: Location,
    out: Location,
    *,
    reports: Location | None = None,
    model: Location | None = None,
    current_weeks: int = 2,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Do what `firstread monitor` does, and return the content of monitor.json. Its `alert` is the verdict."""
    logs = _logs_by_model(readings)
    model_id = read_manifest(model).id if model else [*logs][-1]
    if model_id not in logs:
        raise FirstreadError(
            f"{readings} holds no reading by {model}, whose id is {model_id}: only by {', '.join(logs)}."
        )
    log, lexicon = Log.joined(logs.pop(model_id)), _lexicon_of(model)
    reference = Reference.load(model) if model else kept_reference(readings, model_id)
    critical = reference.critical if reference else [name for name in lexicon.findings if is_critical(name, lexicon)]
    studies = SignedStudies.join(log, reports, lexicon, columns or {}, encoding) if reports else None
    watched = watch(log, reference, critical, studies, current_weeks) | {
        "model": model_id,
        "has_reference": reference is not None,
        "other_models": {other: sum(map(len, parts)) for other, parts in logs.items()},
    }

    storage.write_json(storage.join(out, SUMMARY), watched)
    if studies:
        write_csv(storage.join(out, DISAGREEMENTS), Disagreement._fields, studies.disagreements())
    else:
        storage.remove(storage.join(out, DISAGREEMENTS))
    rules = {"shift": signals.SHIFT, "window": streams.WINDOW, "studies": signed.STUDIES_WINDOW}
    page = {"wording": wording, "rules": rules, "disagreements_file": DISAGREEMENTS, "now": datetime.now(UTC)}
    write_page(storage.join(out, REPORT), "monitor.html", watched=watched, **page)
    return watched
