"""The index stage: training reports to the pattern database."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from firstread.core import storage
from firstread.core.progress import progress_bar, say
from firstread.core.storage import Location
from firstread.drafting import PatternDatabase, Vocabulary
from firstread.drafting.admission import ArchiveReport, KnownLabels, SentenceFilter
from firstread.drafting.database import PATTERNS_FILE
from firstread.inference.folder import DECISION, PATTERNS
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import Executor, cpu_seconds
from firstread.settings.drafts import DraftSettings

if TYPE_CHECKING:
    from firstread.datasets.shards import Shards

_REPORTS_A_TASK = 5000
_STUDY = ["patient_id", "study_id", "report"]
_TEXTS = pa.list_(pa.string())
_DIGESTS = pa.schema({"row": pa.int64(), "labels": _TEXTS, "sentences": _TEXTS})


@lru_cache(maxsize=1)
def _sentence_filter(lexicon: bytes) -> SentenceFilter:
    return SentenceFilter(Lexicon.from_dict(msgspec.json.decode(lexicon)))


def _digest(lexicon: bytes, table: pa.Table) -> pa.Table:
    """Runs on a worker. Only labels and admitted sentences leave it."""
    digest, digests = _sentence_filter(lexicon).digest, []
    for row in table.to_pylist():
        known = KnownLabels(row["positive"], row["found"]) if "positive" in row else None
        if found := digest(row["report"], known):
            digests.append({"row": row["row"], **found._asdict()})
    return pa.Table.from_pylist(digests, _DIGESTS)


def digest_reports(reports: pa.Table, lexicon: Lexicon, executor: Executor) -> Iterator[tuple[int, ArchiveReport]]:
    """The position and digest of each `report` that can be labelled, in any order.

    With the columns of `KnownLabels`, those labels stand in place of the labeller's.
    """
    numbered = reports.append_column("row", pa.array(range(len(reports)), pa.int64()))
    # A slice would be pickled with the whole table's buffers.
    parts = (numbered["row"][start : start + _REPORTS_A_TASK] for start in range(0, len(reports), _REPORTS_A_TASK))
    tables = [numbered.take(rows) for rows in parts]
    with progress_bar("index", len(reports), "reports") as bar:
        work = partial(_digest, msgspec.json.encode(lexicon.to_dict()))
        for table in executor.map_tables(work, tables, cpu_s=cpu_seconds(reports=len(reports))):
            for row, *columns in zip(*(table[name].to_pylist() for name in _DIGESTS.names), strict=True):
                yield row, ArchiveReport(*(tuple(map(sys.intern, column)) for column in columns))
            bar.update(len(table))


def index_reports(rows: pa.Table, lexicon: Lexicon, settings: DraftSettings, executor: Executor) -> PatternDatabase:
    """From a table of `report`, `study_id` and `patient_id`, by the labeller's labels."""
    studies = rows.group_by(_STUDY, use_threads=False).aggregate([])
    patients = studies["patient_id"].to_pylist()
    digests = dict(digest_reports(studies.select(["report"]), lexicon, executor))
    labels = (report.labels for report in digests.values())
    vocabulary = Vocabulary.from_labels(labels, (patients[row] for row in digests), lexicon, settings.min_patients)
    return PatternDatabase.build(Counter(digests.values()), vocabulary)


def _labelled_studies(shards: "Shards", lexicon: Lexicon) -> pa.Table:
    """The training studies that have a labelled report, each once, with the labels that the shards hold."""
    rows, reports = shards.rows("train").select(_STUDY), shards.reports("train")
    usable = pc.and_(pc.is_valid(rows["report"]), pa.array([each.status == "ok" for each in reports], pa.bool_()))
    numbered = rows.append_column("row", pa.array(range(len(rows)), pa.int64())).filter(usable)
    if not len(numbered):
        return pa.schema(dict.fromkeys(_STUDY, pa.string()) | dict.fromkeys(KnownLabels._fields, _TEXTS)).empty_table()
    studies = numbered.group_by(_STUDY, use_threads=False).aggregate([("row", "min")])
    known = [KnownLabels.of(reports[row], lexicon) for row in studies["row_min"].to_pylist()]
    for name in KnownLabels._fields:
        studies = studies.append_column(name, pa.array([getattr(each, name) for each in known], _TEXTS))
    return studies


def _vocabulary(studies: pa.Table, lexicon: Lexicon, settings: DraftSettings, start: Location | None) -> Vocabulary:
    labels, patients = studies["positive"].to_pylist(), studies["patient_id"].to_pylist()
    own = Vocabulary.from_labels(labels, patients, lexicon, settings.min_patients)
    if start is None:
        return own
    return own.merged(Vocabulary.from_dict(storage.read_json(storage.join(start, DECISION))["vocabulary"], lexicon))


def archive_vocabulary(shards: "Shards", settings: DraftSettings, start: Location | None = None) -> Vocabulary:
    """The fine labels of the training reports, with those of the model folder `start`."""
    lexicon = shards.lexicon()
    return _vocabulary(_labelled_studies(shards, lexicon), lexicon, settings, start)


def build_index(
    shards: "Shards", folder: Location, settings: DraftSettings, executor: Executor, start: Location | None = None
) -> None:
    """With `start`, a model folder, the training reports are added to its database."""
    lexicon = shards.lexicon()
    studies = _labelled_studies(shards, lexicon)
    vocabulary = _vocabulary(studies, lexicon, settings, start)
    digests = (
        digest_reports(studies.select(["report", *KnownLabels._fields]), lexicon, executor) if len(studies) else ()
    )
    reports = Counter(digest for _, digest in digests)
    if start is None:
        database = PatternDatabase.build(reports, vocabulary)
    else:
        with storage.local_folder(storage.join(start, PATTERNS)) as local:
            database = PatternDatabase.load(local, lexicon).extended(reports, vocabulary)
    with storage.new_folder(folder, marker=PATTERNS_FILE) as path:
        database.save(path)
    say("Indexed {reports:,} reports: {patterns:,} patterns, {sentences:,} sentences.".format(**database.counts))
