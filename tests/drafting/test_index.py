from types import SimpleNamespace

import pyarrow as pa

from firstread.core import storage
from firstread.drafting import PatternDatabase
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.index import archive_vocabulary, build_index
from firstread.reports import label
from firstread.settings.drafts import DraftSettings

YES, SETTINGS = "anatomical_finding|yes|", DraftSettings()


def shards_of(lexicon, texts, labelled_as=None):
    ids = [str(number) for number in range(len(texts))]
    rows = pa.table({"report": pa.array(texts, pa.string()), "study_id": ids, "patient_id": ids})
    return SimpleNamespace(rows=lambda _: rows, reports=lambda _: label(labelled_as or texts), lexicon=lambda: lexicon)


def indexed(shards, model, start=None):
    build_index(shards, model / "patterns", SETTINGS, LocalExecutor(), start)
    storage.write_json(model / "decision.json", {"vocabulary": archive_vocabulary(shards, SETTINGS, start).to_dict()})
    return PatternDatabase.load(model / "patterns", shards.lexicon())


def test_the_index_follows_the_stored_labels_and_drops_the_sentences_that_they_contradict(lexicon, tmp_path):
    texts = ["Cardiomegaly. No pneumothorax. No consolidation."] * 3 + [None]
    database = indexed(shards_of(lexicon, texts, ["Pneumothorax."] * 3 + [None]), tmp_path)
    assert (database.labels, database.counts["reports"]) == ([f"{YES}pneumothorax"], 3)
    assert [sentence.text for sentence in database.sentences] == ["No consolidation."]


def test_an_archive_adds_to_the_database_that_it_starts_from(lexicon, tmp_path):
    first = indexed(shards_of(lexicon, ["Cardiomegaly."] * 3), tmp_path / "first")
    assert indexed(shards_of(lexicon, [None] * 3), tmp_path / "same", tmp_path / "first").sentences == first.sentences
    more = indexed(shards_of(lexicon, ["Mild scoliosis."] * 3), tmp_path / "more", tmp_path / "first")
    assert [sentence.text for sentence in more.sentences] == ["Cardiomegaly.", "Mild scoliosis."]
    assert indexed(shards_of(lexicon, [None]), tmp_path / "none").retrieve(["cardiomegaly"]) == []
