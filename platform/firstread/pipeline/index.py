"""The index stage: training reports to the pattern database."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa

from firstread.core import storage
from firstread.core.progress import progress_bar, say
from firstread.core.storage import Location
from firstread.drafting import PatternDatabase, Vocabulary
from firstread.drafting.admission import ArchiveReport, SentenceFilter
from firstread.drafting.database import PATTERNS_FILE
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import Executor
from firstread.settings.drafts import DraftSettings

if TYPE_CHECKING:
    from firstread.datasets.shards import Shards

_REPORTS_A_TASK = 5000
_DIGESTS = pa.schema({"row": pa.int64(), "labels": pa.list_(pa.string()), "sentences": pa.list_(pa.string())})


@lru_cache(maxsize=1)
def _sentence_filter(lexicon: bytes) -> SentenceFilter:
    return SentenceFilter(Lexicon.from_dict(msgspec.json.decode(lexicon)))


def _digest(lexicon: bytes, table: pa.Table) -> pa.Table:
    """Runs on a worker. Only labels and admitted sentences leave it."""
    digest = _sentence_filter(lexicon).digest
    digests = zip(table["row"].to_pylist(), map(digest, table["report"].to_pylist()), strict=True)
    return pa.Table.from_pylist([{"row": row, **found._asdict()} for row, found in digests if found], _DIGESTS)


def digest_reports(
    texts: Sequence[str] | pa.ChunkedArray, lexicon: Lexicon, executor: Executor
) -> Iterator[tuple[int, ArchiveReport]]:
    """The position and digest of each report that can be labelled, in any order."""
    starts = range(0, len(texts), _REPORTS_A_TASK)
    parts = [texts[start : start + _REPORTS_A_TASK] for start in starts]
    tables = [
        pa.table({"row": pa.array(range(start, start + len(part))), "report": part})
        for start, part in zip(starts, parts, strict=True)
    ]
    with progress_bar("index", len(texts), "reports") as bar:
        for table in executor.map_tables(partial(_digest, msgspec.json.encode(lexicon.to_dict())), tables):
            for row, *columns in zip(*(table[name].to_pylist() for name in _DIGESTS.names), strict=True):
                yield row, ArchiveReport(*(tuple(map(sys.intern, column)) for column in columns))
            bar.update(len(table))


def index_reports(rows: pa.Table, lexicon: Lexicon, settings: DraftSettings, executor: Executor) -> PatternDatabase:
    """From a table of `report`, `study_id` and `patient_id`. A study with several images counts once."""
    studies = rows.group_by(["patient_id", "study_id", "report"], use_threads=False).aggregate([])
    patients = studies["patient_id"].to_pylist()
    digests = dict(digest_reports(studies["report"], lexicon, executor))
    labels = (report.labels for report in digests.values())
    vocabulary = Vocabulary.from_labels(labels, (patients[row] for row in digests), lexicon, settings.min_patients)
    return PatternDatabase.build(Counter(digests.values()), vocabulary)


def build_index(shards: "Shards", folder: Location, settings: DraftSettings, executor: Executor) -> None:
    database = index_reports(shards.rows("train"), shards.lexicon(), settings, executor)
    with storage.new_folder(folder, marker=PATTERNS_FILE) as path:
        database.save(path)
    say("Indexed {reports:,} reports: {patterns:,} patterns, {sentences:,} sentences.".format(**database.counts))
