import json

import pytest
from tests.datasets.archive import save

from firstread.core.errors import FirstreadError
from firstread.datasets.radgraph_labels import RadGraphLabels
from firstread.reports import Labeller
from firstread.reports.radgraph import read_radgraph

NAMES = ("pneumothorax", "nodule")
WORDS = [["Small", name, "."] for name in NAMES]
DOUBTED = "Observation::uncertain"


@pytest.fixture(scope="module")
def labeller():
    return Labeller()


def document(words, at=1):
    entity = {"tokens": words[at], "label": DOUBTED, "start_ix": at, "end_ix": at, "relations": []}
    return {"text": " ".join(words), "entities": {"1": entity}, "data_source": None, "data_split": "inference"}


def lines(**fields):
    return "\n".join(json.dumps({"doc_key": n, "sentences": [words]} | fields) for n, words in enumerate(WORDS))


FILES = {
    "package": json.dumps({str(n): document(words) for n, words in enumerate(WORDS)}, indent=1),
    "CheXpert Plus": json.dumps([*({"0": document(words)} for words in WORDS), {}, None]),
    "a call a line": "\n".join(json.dumps({"0": document(words)}) for words in WORDS),
    "RadGraph-XL": lines(ner=[[[1, 1, DOUBTED]]], relations=[[]]),
    "DyGIE's predictions": lines(predicted_ner=[[[1, 1, DOUBTED, 9.1, 0.99]]], predicted_relations=[[]]),
}


def applied(tmp_path, labeller, content, text, study="0"):
    override = RadGraphLabels(str(save(tmp_path / "graph.json", content)), labeller)
    return override.apply({"study_id": study, "report": text}, labeller.label(text))


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_a_study_gets_the_labels_of_its_text_and_not_of_its_number(tmp_path, labeller, content):
    assert applied(tmp_path, labeller, content, "SMALL\nNODULE.").labels == {"nodule": "uncertain"}
    assert applied(tmp_path, labeller, content, "Cardiomegaly.").labels == {"cardiomegaly": "present"}
    assert [report.key for report, _ in read_radgraph(tmp_path / "graph.json", labeller)][:2] == [
        {"row": 1},
        {"row": 2},
    ]


def test_words_are_counted_through_the_sentences_and_relations_give_modifiers(tmp_path, labeller):
    line = {
        "doc_key": "CXR1",
        "sentences": [["Clear", "."], ["Small", "left", "effusion", "."]],
        "ner": [[], [[2, 2, "OBS-DP"], [3, 3, "ANAT-DP"], [4, 4, "OBS-DP"]]],
        "relations": [[], [[2, 2, 4, 4, "modify"], [4, 4, 3, 3, "located_at"]]],
    }
    ((report, ours),) = read_radgraph(save(tmp_path / "graph.jsonl", json.dumps(line)), labeller)
    assert (report.key, ours.findings[0].modifiers) == ({"study_id": "CXR1"}, {"laterality": "left", "size": "small"})


@pytest.mark.parametrize(
    "text",
    [
        "HISTORY: Small pneumothorax.\nFINDINGS:\n Small nodule.\n \nIMPRESSION: Cardiomegaly.",
        "Findings: Cardiomegaly. Impression: Small nodule. Summary code: 2",
        "FINDINGS: Cardiomegaly.\nIMPRESSION: Small nodule.\n\nI have reviewed the images.",
    ],
)
def test_the_labeller_reads_the_sections_that_are_not_annotated(tmp_path, labeller, text):
    report = applied(tmp_path, labeller, FILES["CheXpert Plus"], text)
    assert report.labels == {"nodule": "uncertain", "cardiomegaly": "present"}
    assert {text[slice(*mention.span)] for mention in report.findings} == {"nodule", "Cardiomegaly"}


def test_sections_that_were_joined_without_their_headers_are_found(tmp_path, labeller):
    content = json.dumps({"0": document([*WORDS[0], *WORDS[1]], 4)})
    report = applied(tmp_path, labeller, content, "FINDINGS: Small pneumothorax.\n\nIMPRESSION: Small nodule.")
    assert report.labels == {"nodule": "uncertain"}


def test_a_folder_gives_each_section_its_own_file(tmp_path, labeller):
    for name, words in zip(("findings", "impression"), WORDS, strict=True):
        save(tmp_path / f"section_{name}.json", json.dumps([{"0": document(words)}]))
    text = "FINDINGS: Small pneumothorax.\nIMPRESSION: Small nodule."
    report = RadGraphLabels(str(tmp_path), labeller).apply({"study_id": "a", "report": text}, labeller.label(text))
    assert [report.labels[name] for name in NAMES] == ["uncertain", "uncertain"]


def test_part_of_a_sentence_is_no_match_and_no_match_at_all_is_an_error(tmp_path, labeller):
    override = RadGraphLabels(str(save(tmp_path / "graph.json", FILES["package"])), labeller)
    rows = [{"study_id": "0", "report": "No small nodule."}, {"study_id": "1", "report": "Small nodule."}]
    assert "cover 1 of 2 studies" in override.coverage(rows)
    with pytest.raises(FirstreadError, match="has the text of a report"):
        override.coverage(rows[:1])
