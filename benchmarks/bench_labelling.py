"""Labelling speed, beside medspaCy where that is installed.

python -m benchmarks.bench_labelling DATA [--reports N]

DATA is the folder of public data. medspaCy needs an environment of its own; see docs/reference/labelling.md.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from firstread.core.tables import Table, write_csv
from firstread.lexicon import Lexicon
from firstread.reports import Labeller
from firstread.reports.schemes import COLUMNS, Scheme

ROUNDS = 3
MEDSPACY_SAMPLE = 1000


def recombined(texts, count):
    """A larger archive in which all reports differ: Open-i's, with each sentence swapped for one drawn at random."""
    split = [re.split(r"(?<=\.) ", text) for text in texts]
    spare = [sentence for sentences in split for sentence in sentences if ":" not in sentence]
    generator, reports = random.Random(0), {}
    while len(reports) < count:
        reports[" ".join(s if ":" in s else generator.choice(spare) for s in generator.choice(split))] = None
    return list(reports)


def never_repeating(texts):
    """The worst case: a made-up word before each full stop, so that no sentence is seen twice."""
    numbers = itertools.count()
    words = ("q" + str(number).translate(str.maketrans("0123456789", "bcdfghjkmz")) for number in numbers)
    return [re.sub(r"\.(?=\s|$)", lambda _: f" {next(words)}.", text) for text in texts]


def label_afresh(lexicon, texts):
    labeller = Labeller(lexicon)
    return [labeller.label(text).labels for text in texts]


def medspacy_pipeline(lexicon):
    """A plain sentencizer, a target matcher for only the 14 NIH findings, and ConText with its own rules."""
    import medspacy  # noqa: F401 (registers its components)
    import spacy
    from loguru import logger
    from medspacy.ner import TargetRule

    logger.remove()
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    names = {name for names in COLUMNS[Scheme.NIH].values() for name in names}
    rules = [TargetRule(" ".join(p), term.findings[0]) for p, term in lexicon.terms.items() if names & {*term.findings}]
    nlp.add_pipe("medspacy_target_matcher").add(rules)
    nlp.add_pipe("medspacy_context")
    return lambda texts: [[(e.label_, e._.is_negated, e._.is_uncertain) for e in doc.ents] for doc in nlp.pipe(texts)]


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def command_seconds(reports, scratch):
    write_csv(scratch / "reports.csv", ["report"], ([text] for text in reports))
    command = [sys.executable, "-m", "firstread", "label", str(scratch / "reports.csv")]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--reports", type=int, default=30_000)
    options = parser.parse_args()
    openi = list(dict.fromkeys(row["report"] for row in Table(options.data / "openi" / "reports.csv", ["report"])))
    reports = recombined(openi, options.reports)
    archives = {
        f"{len(reports):,} reports recombined from Open-i's sentences": reports,
        f"Open-i's {len(openi):,} distinct reports": openi,
        "The same, altered so that no sentence repeats": never_repeating(openi),
    }
    lexicon = Lexicon.load()
    medspacy = medspacy_pipeline(lexicon) if find_spec("medspacy") else None
    print("| Reports a CPU second, one process | firstread | medspaCy | Times |\n|---|---|---|---|")
    for name, texts in archives.items():
        ours = len(texts) / min(cpu_seconds(label_afresh, lexicon, texts) for _ in range(ROUNDS))
        if medspacy:  # its rate does not depend on how many it has read, so samples serve
            samples = [texts[start::ROUNDS][:MEDSPACY_SAMPLE] for start in range(ROUNDS)]
            theirs = max(len(sample) / cpu_seconds(medspacy, sample) for sample in samples)
        print(f"| {name} | {ours:,.0f} |", f"{theirs:,.0f} | {ours / theirs:.1f} |" if medspacy else "| |")

    print("\n| Measure | Result |\n|---|---|")
    labeller = Labeller(lexicon)
    unpunctuated = " ".join(re.findall(r"[a-z]+", " ".join(text.partition("FINDINGS")[2] for text in reports[:2000])))
    short, long = (cpu_seconds(labeller.label, unpunctuated[:length]) for length in (50_000, 500_000))
    print(f"| Time for 10 times the text, with no punctuation | {long / short:.1f} times |")
    with tempfile.TemporaryDirectory() as scratch:
        start = min(command_seconds(reports[:1], Path(scratch)) for _ in range(ROUNDS))
        print(f"| `firstread label` on one report, seconds | {start:.2f} |")
        rate = len(reports) / command_seconds(reports, Path(scratch))
        print(f"| `firstread label` on {len(reports):,} reports and every core, reports a second | {rate:,.0f} |")


if __name__ == "__main__":
    main()
