import pytest
from tests.reports.wordings import UNSOLVED, all_cases, denied, read_cases, unmet

from firstread import FirstreadError, label
from firstread.reports import Labeller
from firstread.reports.schemes import NO_FINDING, Scheme, scheme_labels
from firstread.reports.targets import Target, finding_targets


@pytest.mark.parametrize(("text", "expectations"), all_cases(), ids=lambda value: str(value)[:60])
def test_hard_wording(text, expectations):
    assert unmet(label(text), expectations) == []


@pytest.mark.xfail(strict=True, reason="No general rule reads it yet")
@pytest.mark.parametrize(("text", "expectations"), read_cases(UNSOLVED), ids=lambda value: str(value)[:60])
def test_unsolved_wording(text, expectations):
    assert unmet(label(text), expectations) == []


def test_no_unsolved_wording_calls_a_present_finding_absent():
    assert [text for text, expectations in read_cases(UNSOLVED) if denied(label(text), expectations)] == []


def test_a_statement_that_nothing_matched_costs_the_report_its_no_finding():
    text = "The lungs are clear. <b>Frobnitz deformans of the left lung.</b>"
    report = label(text)
    assert not report.complete
    assert NO_FINDING not in scheme_labels(report, Scheme.NIH) | scheme_labels(report, Scheme.CHEXPERT)
    assert [(each.text, text[slice(*each.span)]) for each in report.unmatched] == [
        ("Frobnitz deformans of the left lung",) * 2
    ]
    assert finding_targets([report], ["nodule"]).item() == Target.UNKNOWN


def test_a_column_is_labelled_in_one_call_with_its_blanks():
    pandas = pytest.importorskip("pandas")
    texts = ["Left effusion.", None, "", "No effusion."]
    for column in (texts, pandas.Series(texts), pandas.Series(texts, dtype="string"), pandas.Series(texts).to_numpy()):
        reports = label(column)
        assert [report.status for report in reports] == ["ok", "unlabelled", "unlabelled", "ok"]
        assert [report.labels.get("pleural_effusion") for report in reports] == ["present", None, None, "absent"]
    assert label(float("nan")).status == "unlabelled"
    with pytest.raises(FirstreadError, match="one column"):
        label(pandas.DataFrame({"report": texts}))


def test_two_classes_follow_the_hedge():
    report = label("Probable pneumonia. Atelectasis or scarring. Possible nodule.", two_classes=True)
    assert report.labels == {
        "pneumonia": "present",
        "atelectasis": "present",
        "scarring": "present",
        "nodule": "absent",
    }


def test_a_mention_has_the_documented_fields():
    report = label("Small left pleural effusion. No pneumothorax.").to_dict()
    assert report["labels"] == {
        "pleural_effusion": "present",
        "pleural_abnormality": "present",
        "pneumothorax": "absent",
    }
    assert report["findings"][0] == {
        "finding": "pleural_effusion",
        "parents": ["pleural_abnormality"],
        "type": "anatomical_finding",
        "status": "present",
        "modifiers": {"laterality": "left", "size": "small"},
        "ffl": "anatomical_finding|yes|pleural_effusion|left|small",
        "span": (11, 27),
        "site": "pleura",
    }


def test_spans_point_into_the_original_text():
    text = "İndication: none.\r\nFINDINGS: “Big” heart? No.  The HEART is mildly\n ENLARGED. Œdema. Left PNEUMOTHORAX."
    assert [text[slice(*mention.span)] for mention in label(text).findings][-3:] == [
        "HEART is mildly\n ENLARGED",
        "Œdema",
        "PNEUMOTHORAX",
    ]


@pytest.mark.parametrize(
    ("text", "hedge"),
    [
        ("Probable pneumonia.", "probable"),
        ("Pneumonia or atelectasis.", "alternative"),
        ("May be pneumonia.", "possible"),
    ],
)
def test_an_uncertain_mention_says_how_it_was_hedged(text, hedge):
    assert label(text).findings[0].hedge == hedge


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        " \r\n",
        "FINDINGS:\n\nIMPRESSION:\n",
        "FINDINGS: XXXX. IMPRESSION: ___",
        "INDICATION: Pneumonia. Effusion last week.",
        "Examination cancelled before any images were acquired.",
        "Report to follow.",
        "N/A",
        "nan",
        "Kein Pneumothorax, keine Stauung.",
        "Pas de pneumothorax.",
        "\x00\x01 �� 1234",
    ],
)
def test_a_report_with_nothing_to_read_is_unlabelled(text):
    report = label(text)
    assert (report.status, report.labels, report.complete, report.normal) == ("unlabelled", {}, False, False)
    assert report.reason


@pytest.mark.parametrize(
    "text",
    [
        "No interval change.",
        "Unchanged.",
        "Stable chest.",
        "No significant change from the prior study. No pneumothorax.",
        "As compared to the previous radiograph, there is no relevant change. ET tube in place.",
        "No new abnormality.",
        "No new findings.",
        "Appearances are as before.",
        "Stable left effusion.",
        "Non-diagnostic film. The visible lungs are clear.",
        "The study is of insufficient quality for interpretation.",
        "NG tube tip in the stomach.",
    ],
)
def test_a_report_that_does_not_describe_the_film_leaves_the_rest_unknown(text):
    report = label(text)
    assert (report.status, report.complete) == ("ok", False)


@pytest.mark.parametrize(
    "text",
    [
        "Normal.",
        "Normal chest.",
        "Negative chest.",
        "NAD",
        "No acute cardiopulmonary process.",
        "Nothing acute.",
        "Unremarkable study.",
        "No change. Lungs remain clear.",
        "Within normal limits.",
    ],
)
def test_a_blanket_normal_is_complete(text):
    report = label(text)
    assert (report.status, report.complete, report.normal) == ("ok", True, True)
    assert set(report.labels.values()) <= {"absent"}


@pytest.mark.parametrize("text", ["No acute bony abnormality.", "The left lung is clear.", "The lungs are not clear."])
def test_a_partial_normal_is_no_blanket_normal(text):
    assert not label(text).normal


def test_sentences_keep_their_sections_and_spans():
    text = "HISTORY: Pneumonia.\nFINDINGS: There is no effusion. Heart enlarged.\nIMPRESSION: No change."
    _, sentences = Labeller().label_by_sentence(text)
    assert [(s.section, text[slice(*s.span)], len(s.mentions), s.compares) for s in sentences] == [
        ("history", "Pneumonia.", 0, False),
        ("findings", "There is no effusion.", 1, False),
        ("findings", "Heart enlarged.", 1, False),
        ("impression", "No change.", 0, True),
    ]


def test_escaped_line_breaks_and_soft_hyphens_are_read_through():
    assert label("Cardio\u00admegaly.\\nNo pneumothorax.").labels == {
        "cardiomegaly": "present",
        "pneumothorax": "absent",
    }


def test_anything_but_text_is_refused():
    with pytest.raises(FirstreadError, match="must be text"):
        label(b"No effusion.")
