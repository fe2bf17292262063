"""Time to look up a pattern and to draft, and time and memory to build the database, on made-up archives.

python -m benchmarks.bench_retrieval [--reports 250000]
"""

import argparse
import contextlib
import random
import statistics
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import psutil
import pyarrow as pa

from firstread.cluster.executor import RayExecutor
from firstread.core.records import Call
from firstread.drafting import Decision, Drafter, PatternDatabase, Vocabulary
from firstread.drafting.admission import ArchiveReport
from firstread.drafting.decision import roll_up
from firstread.drafting.phrasing import Phraser
from firstread.lexicon import Lexicon
from firstread.pipeline.index import index_reports
from firstread.reports import FineLabel
from firstread.settings.cluster import ClusterSettings
from firstread.settings.drafts import DraftSettings

PAPER_LABELS = 457
DENIALS = ("The heart is normal in size.", "No focal consolidation.", "There is no pleural effusion or pneumothorax.")
OTHER = (
    "The mediastinal and hilar contours are within normal limits.",
    "Compared with the study of {} days ago, there is little change.",
    "A nodule of {} mm projects over the left upper lobe.",
    "No acute osseous abnormality is seen.",
    "Findings were discussed with Dr. Hart at extension {}.",
)


def made_up_labels(lexicon, phraser):
    details = [{}, {"severity": "mild"}, {"laterality": "left"}, {"laterality": "right"}, {"size": "small"}]
    details += [{"laterality": "bilateral"}]
    labels = (str(FineLabel.of(finding, detail)) for detail in details for finding in lexicon.findings.values())
    return [*filter(phraser.reads_back, labels)][:PAPER_LABELS]


def random_pattern(choose, labels):
    chosen = {label.split("|")[2]: label for label in choose.sample(labels, choose.randint(1, 6))}
    return tuple(sorted(chosen.values()))


def median_ms(work, inputs):
    work(inputs[0])
    times = []
    for given in inputs[1:]:
        start = time.perf_counter()
        work(given)
        times.append(time.perf_counter() - start)
    return f"{1000 * statistics.median(times):.2f} ms"


def decision_for(labels, lexicon):
    by_finding = {FineLabel.parse(label).finding: label for label in labels}
    calls = dict.fromkeys(lexicon.findings, Call.ABSENT) | dict.fromkeys(by_finding, Call.PRESENT)
    return Decision(calls, sorted(by_finding[finding] for finding in roll_up(calls, lexicon)))


def measure_lookups(lexicon, labels, count):
    choose, reports = random.Random(0), Counter()
    while len(reports) < count:
        reports[ArchiveReport(random_pattern(choose, labels), DENIALS)] += 1
    with tempfile.TemporaryDirectory() as folder:
        PatternDatabase.build(reports, Vocabulary(lexicon, dict.fromkeys(labels, 1), 1)).save(Path(folder))
        start = time.perf_counter()
        database = PatternDatabase.load(Path(folder), lexicon)
        print(f"| Load {count:,} patterns | {1000 * (time.perf_counter() - start):.0f} ms |")
    queries = [random_pattern(choose, labels) for _ in range(500)]
    print(f"| Look up the 5 nearest of {count:,} patterns | {median_ms(database.retrieve, queries)} |")
    decisions = [decision_for(query, lexicon) for query in queries]
    drafting = median_ms(Drafter(lexicon, database).draft, decisions)
    print(f"| Draft and check a new decision, with {count:,} patterns | {drafting} |")


@contextlib.contextmanager
def peak_memory():
    """The most that this process and its children held together, counting shared pages once."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(2):
            total = 0
            for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    total += process.memory_full_info().pss
            peak[0] = max(peak[0], total)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def measure_build(lexicon, phraser, labels, count):
    choose = random.Random(0)

    def report():
        pattern = random_pattern(choose, labels)
        findings = [*map(phraser.statement, pattern), *choose.sample(DENIALS, 2), *choose.sample(OTHER, 3)]
        text = f"INDICATION: Cough.\nFINDINGS: {' '.join(findings)}\nIMPRESSION: {phraser.summary(pattern[0])}"
        return text.format(*(choose.randrange(2, 9999) for _ in range(3)))

    ids = pa.array(map(str, range(count)))
    rows = pa.table({"report": pa.array(report() for _ in range(count)), "study_id": ids, "patient_id": ids})
    start = time.perf_counter()
    with peak_memory() as peak, RayExecutor(ClusterSettings()) as executor:
        patterns = index_reports(rows, lexicon, DraftSettings(), executor).counts["patterns"]
        seconds = time.perf_counter() - start
    taken = f"{seconds:.0f} s, {peak[0] / 1e9:.2f} GB"
    print(f"| Build {patterns:,} patterns from {count:,} reports, with Ray's start | {taken} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=20_000, help="reports to build from; 0 leaves that out")
    reports = parser.parse_args().reports
    lexicon = Lexicon.load()
    phraser = Phraser(lexicon)
    labels = made_up_labels(lexicon, phraser)
    print(f"| With {len(labels)} labels | Takes |\n|---|---|")
    if reports:
        measure_build(lexicon, phraser, labels, reports)
    for count in (1000, 100_000):
        measure_lookups(lexicon, labels, count)


if __name__ == "__main__":
    main()
