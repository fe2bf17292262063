"""Scores negation on the NegEx test kit, whose phrases are given to the labeller as a user's lexicon."""

import csv
from collections import Counter

import yaml

from firstread.core.records import Status
from firstread.lexicon import Lexicon
from firstread.lexicon.words import split_words
from firstread.reports import Labeller


def negex_calls(folder, scratch):
    """(row number, phrase, sentence, annotated as negated, called absent) for each row of the kit."""
    with (folder / "negex" / "annotations.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    names = {}
    for _, phrase, _, _ in rows:
        names.setdefault(split_words(phrase), (f"phrase_{len(names)}", phrase))
    lexicon = scratch / "negex.yaml"
    lexicon.write_text(yaml.safe_dump({"findings": {name: {"terms": [phrase]} for name, phrase in names.values()}}))
    labeller = Labeller(Lexicon.load(lexicon))
    for number, phrase, sentence, truth in rows:
        # A longer phrase of the kit may hold this one, and is then what the labeller reports.
        words = " ".join(split_words(phrase))
        mentions = [
            m for m in labeller.label(sentence).findings if words in " ".join(split_words(sentence[slice(*m.span)]))
        ]
        absent = bool(mentions) and all(mention.status is Status.ABSENT for mention in mentions)
        yield int(number), phrase, sentence, truth == "Negated", absent


def negation_counts(calls):
    return Counter((negated, absent) for *_, negated, absent in calls)
