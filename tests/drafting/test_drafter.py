import random

import pytest
from tests.drafting.decisions import random_decision

from firstread.core.records import Call
from firstread.drafting import Decision, Drafter
from firstread.drafting.labels import is_critical
from firstread.drafting.phrasing import Phraser
from firstread.lexicon import Lexicon
from firstread.reports import FineLabel, Labeller, label

YES = "anatomical_finding|yes|"
ARCHIVE = [
    "The heart is normal in size. The lungs are clear. There is no pleural effusion or pneumothorax.",
    "The heart is mildly enlarged. No focal consolidation. No pneumothorax is seen. No acute disease.",
    "Small left pleural effusion is present. No pneumothorax. No focal opacity. No nodules or masses.",
    "Bibasilar atelectasis. Degenerative changes of the spine. No evidence of pneumonia. No fracture.",
] * 3


@pytest.fixture(scope="module")
def drafter(lexicon, database_of):
    return Drafter(lexicon, database_of(ARCHIVE))


def test_a_finding_that_the_nearest_report_lacks_is_added_and_leads_the_impression(drafter, decide):
    draft = drafter.draft(
        decide("cardiomegaly|mild", "pneumothorax|right", edema=Call.INDETERMINATE)._replace(hedged=("edema",))
    )
    assert draft.text == (
        "FINDINGS: The heart is mildly enlarged. Pulmonary edema cannot be excluded. No focal consolidation. "
        "There is a right pneumothorax. No pleural effusion.\n"
        "IMPRESSION: Right pneumothorax. Pulmonary edema cannot be excluded. Mild cardiomegaly."
    )
    assert draft.sentences[0].labels == [f"{YES}cardiomegaly|mild"]
    assert draft.sentences[2].labels == ["anatomical_finding|no|consolidation"]


def test_the_other_patients_side_and_size_are_not_claimed(drafter, decide):
    assert "There is a pleural effusion." in drafter.draft(decide("pleural_effusion")).text
    assert "left" not in drafter.draft(decide("pleural_effusion|right")).text


def test_what_was_not_assessed_is_named_and_not_denied(drafter, decide):
    text = drafter.draft(decide(pneumothorax=Call.NOT_ASSESSED, scoliosis=Call.NOT_ASSESSED)).text
    assert text == (
        "FINDINGS: The heart is normal in size. No focal consolidation. No pulmonary edema. No pleural effusion.\n"
        "IMPRESSION: None of the assessed findings is detected.\n"
        "Not assessed: pneumothorax."
    )
    assert "pneumothorax" not in label(text).labels


def test_the_last_line_names_only_the_routine_findings(drafter, decide):
    text = drafter.draft(decide(others=Call.NOT_ASSESSED, cardiomegaly=Call.ABSENT, edema=Call.INDETERMINATE)).text
    assert text.splitlines()[-1] == "Not assessed: consolidation, pleural effusion, pneumothorax."


def test_a_finding_that_is_merely_not_ruled_out_stays_out_of_the_text(drafter, decide):
    text = drafter.draft(decide(pleural_effusion=Call.INDETERMINATE, cardiomegaly=Call.INDETERMINATE)).text
    assert "effusion" not in text and "heart" not in text


def test_findings_of_a_region_share_a_sentence_and_incidental_ones_stay_out_of_the_impression(drafter, decide):
    findings, impression = drafter.draft(decide("scarring", "atelectasis", "granuloma")).text.splitlines()
    assert "There is atelectasis, a pulmonary granuloma and scarring." in findings
    assert impression == "IMPRESSION: Atelectasis."
    assert drafter.draft(decide("granuloma")).text.endswith("IMPRESSION: Only incidental findings are detected.")


@pytest.mark.parametrize(
    ("labels", "sentence", "impression"),
    [
        (["opacity", "atelectasis"], "There is a pulmonary opacity, in keeping with atelectasis.", "Atelectasis."),
        (
            ["opacity|left|base", "atelectasis|left|base"],
            "There is a left basilar opacity, in keeping with atelectasis.",
            "Left basilar atelectasis.",
        ),
        (
            ["opacity", "atelectasis|left|base"],
            "in keeping with left basilar atelectasis.",
            "Left basilar atelectasis.",
        ),
        (["opacity", "scarring"], "opacity, in keeping with scarring.", "Pulmonary opacity."),
        (
            ["postoperative_change", "sternotomy_wires", "surgical_clips"],
            "There are postoperative changes, with sternotomy wires and surgical clips.",
            "Only incidental findings are detected.",
        ),
        (["tortuous_aorta", "aortic_calcification", "cardiomegaly"], "is tortuous and calcified.", "Cardiomegaly."),
    ],
)
def test_related_findings_are_written_as_one(drafter, decide, labels, sentence, impression):
    findings, last = drafter.draft(decide(*labels)).text.splitlines()
    assert sentence in findings
    assert last == f"IMPRESSION: {impression}"


def test_a_model_that_assesses_nothing_says_so(lexicon, database_of, decide):
    text = Drafter(lexicon, database_of([""])).draft(decide(others=Call.NOT_ASSESSED)).text
    assert "too few cases" in text
    assert label(text).labels == {}
    assert not label(text).normal


@pytest.mark.parametrize(
    ("fine", "sentence"),
    [
        ("pleural_effusion|bilateral|small", "There are small bilateral pleural effusions."),
        ("opacity|bilateral|base|patchy", "There are bibasilar patchy opacities."),
        ("nodule|left|small", "There is a small nodule in the left lung."),
        ("cardiomegaly|mild", "The heart is mildly enlarged."),
        ("degenerative_change|mild", "There are mild degenerative changes."),
        ("nodule", "There is a pulmonary nodule."),
        ("consolidation|right|lower_lobe", "There is right lower lobe consolidation."),
        ("fracture|left|rib|old", "There is an old left rib fracture."),
        ("degenerative_change|shoulder", "There is degenerative change in the shoulder."),
    ],
)
def test_built_sentences_read_well(lexicon, fine, sentence):
    assert Phraser(lexicon).statement(YES + fine) == sentence


def test_every_shipped_finding_can_be_stated_doubted_and_denied(lexicon):
    phraser = Phraser(lexicon)
    assert [name for name in lexicon.findings if not phraser.can_word(name)] == []


def test_a_users_finding_is_drafted(database_of, tmp_path):
    (tmp_path / "more.yaml").write_text("findings:\n  azygos_lobe: {terms: [azygos lobe]}\n")
    lexicon = Lexicon.load(tmp_path / "more.yaml")
    drafter = Drafter(lexicon, database_of(["An azygos lobe is noted."] * 3, lexicon))
    text = drafter.draft(Decision({"azygos_lobe": Call.PRESENT}, [f"{YES}azygos_lobe"])).text
    assert text.startswith("FINDINGS: An azygos lobe is noted.\nIMPRESSION: Azygos lobe.")


def test_labelling_any_draft_gives_back_its_decision(drafter, lexicon):
    choose, labeller, phraser = random.Random(0), Labeller(lexicon), Phraser(lexicon)
    for _ in range(1000):
        decision = random_decision(choose, lexicon, phraser)
        draft = drafter.draft(decision)
        report = labeller.label(draft.text)
        called = {call: {name for name in decision.calls if decision.calls[name] is call} for call in Call}
        read = {status: {name for name in report.labels if report.labels[name] == status} for status in Call}
        assert sorted({m.ffl for m in report.findings if m.status == "present"}) == decision.labels, draft.text
        assert read[Call.PRESENT] == called[Call.PRESENT], draft.text
        assert {m.finding for m in report.findings if m.status == "absent"} <= called[Call.ABSENT], draft.text
        doubted = {name for name in report.labels if report.labels[name] == "uncertain"}
        assert set(decision.hedged) <= doubted <= called[Call.INDETERMINATE], draft.text
        assert not report.normal, draft.text
        assert all(sentence.text in draft.text for sentence in draft.sentences)
        firsts = [FineLabel.parse(s.labels[0]) for s in draft.sentences if s.section == "impression" and s.labels]
        urgent = [is_critical(first.finding, lexicon) for first in firsts if first.status == "present"]
        assert urgent == sorted(urgent, reverse=True)
