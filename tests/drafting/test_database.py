import math
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from firstread.core.errors import FirstreadError
from firstread.drafting import PatternDatabase, Vocabulary
from firstread.drafting.admission import ArchiveReport, SentenceFilter
from firstread.drafting.search import PatternIndex

CARDIOMEGALY = "anatomical_finding|yes|cardiomegaly"


def test_reports_are_ranked_by_the_support_of_their_sentences(database_of):
    reports = [
        *["The heart is enlarged. No pleural effusion."] * 2,
        "CARDIOMEGALY.  NO\nPNEUMOTHORAX.",
        "Cardiomegaly. No pneumothorax. No pleural effusion.",
        "There is cardiomegaly. No pneumothorax.",
    ]
    (match,) = database_of(reports).retrieve([CARDIOMEGALY])
    assert (match.report, match.reports, match.distance) == (reports[3], 5, 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_gives_equation_4_by_brute_force(lexicon, seed):
    choose = random.Random(seed)
    weight = {f"{one.type}|yes|{name}": one.criticality / 10 for name, one in lexicon.findings.items()}
    known = choose.sample(sorted(weight), 30)
    patterns = Counter(tuple(sorted(choose.sample(known, choose.randrange(5)))) for _ in range(600))
    reports = Counter({ArchiveReport(pattern, ()): count for pattern, count in patterns.items()})
    database = PatternDatabase.build(reports, Vocabulary(lexicon, dict.fromkeys(known, 1), 1))
    for _ in range(40):
        query, k = (
            {*choose.sample(known, choose.randrange(6)), choose.choice(sorted(weight))},
            choose.choice([1, 5, 999]),
        )
        distance = {p: round(math.sqrt(sum(weight[label] for label in query ^ set(p))) / 30, 9) for p in patterns}
        expected = sorted(patterns, key=lambda pattern: (distance[pattern], -patterns[pattern], pattern))[:k]
        matches = database.retrieve(query, k)
        assert [tuple(match.labels) for match in matches] == expected
        assert [match.distance for match in matches] == pytest.approx([distance[p] for p in expected], abs=1e-8)


def test_a_gpu_breaks_ties_as_the_cpu_does():
    if not pytest.importorskip("faiss").get_num_gpus():
        pytest.skip("FAISS finds no GPU")
    index = PatternIndex([(number,) for number in range(2000)], [1] * 1999 + [2])
    assert index.nearest([1500], 3) == [(0, 1500), (2, 0), (2, 1)]
    assert index.nearest([1500], 1) == [(0, 1500)]


def test_a_gpu_index_is_searched_by_one_thread_at_a_time(monkeypatch):
    searching, overlaps = threading.Lock(), []

    class GpuIndex:
        def __init__(self, resources, index):
            self.index = index

        def search(self, query, k):
            overlaps.append(searching.locked())
            with searching:
                time.sleep(0.005)
                return self.index.search(query, k)

    for name, value in {
        "get_num_gpus": lambda: 1,
        "StandardGpuResources": Mock,
        "GpuIndexBinaryFlat": GpuIndex,
    }.items():
        monkeypatch.setattr(f"faiss.{name}", value, raising=False)
    monkeypatch.setattr("firstread.drafting.search.usable_gpu", lambda: True)
    index = PatternIndex([(number,) for number in range(16)], [1] * 16)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda number: index.nearest([number], 1), range(16)))
    assert found == [[(0, number)] for number in range(16)]
    assert overlaps == [False] * 16


def test_a_match_states_the_findings_whose_sentences_were_not_admitted(database_of):
    (match,) = database_of(["Left pneumothorax of 2 cm. No pleural effusion."] * 3).retrieve(["pneumothorax"])
    assert match.report == "There is a left pneumothorax. No pleural effusion."


def test_extending_gives_what_building_at_once_gives(database_of, lexicon, tmp_path):
    first = ["Mild cardiomegaly. No pneumothorax."] * 3 + ["No pleural effusion.", ""]
    second = ["The heart is mildly enlarged."] * 9 + ["Left pneumothorax.", "No pleural effusion."]
    database_of(first).save(tmp_path / "first")
    digests = Counter(map(SentenceFilter(lexicon).digest, second))
    PatternDatabase.load(tmp_path / "first", lexicon).extended(digests).save(tmp_path / "extended")
    extended, at_once = PatternDatabase.load(tmp_path / "extended", lexicon), database_of(first + second)
    assert extended.counts["reports"] == 15
    assert extended.retrieve([f"{CARDIOMEGALY}|mild"]) == at_once.retrieve([f"{CARDIOMEGALY}|mild"])


def test_the_order_of_reports_changes_nothing(database_of, tmp_path):
    reports = ["Cardiomegaly. No edema.", "Emphysema. No fracture.", "No edema.", "No fracture."] * 3
    database_of(reports).save(tmp_path / "a")
    database_of(reports[::-1]).save(tmp_path / "b")
    assert (tmp_path / "a/patterns.json").read_bytes() == (tmp_path / "b/patterns.json").read_bytes()


@pytest.mark.parametrize(
    ("labels", "k", "message"),
    [
        (["cardiomegally"], 1, "Did you mean 'cardiomegaly'"),
        ([f"{CARDIOMEGALY}|milde"], 1, "Did you mean 'mild'"),
        (["a|b"], 1, "not a fine finding label"),
        ([], 0, "at least one"),
    ],
)
def test_a_wrong_query_is_explained(database_of, labels, k, message):
    with pytest.raises(FirstreadError, match=message):
        database_of(["Cardiomegaly."]).retrieve(labels, k)


def test_an_empty_database_finds_nothing_and_a_damaged_one_says_so(database_of, lexicon, tmp_path):
    assert database_of([""]).retrieve([CARDIOMEGALY]) == []
    (tmp_path / "patterns.json").write_text('{"labels": [')
    with pytest.raises(FirstreadError, match="damaged"):
        PatternDatabase.load(tmp_path, lexicon)
