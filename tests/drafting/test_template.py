import random
import re
from pathlib import Path

import pytest
from tests.drafting.decisions import random_decision

from firstread.core.errors import FirstreadError
from firstread.core.records import Call
from firstread.drafting import Drafter, NormalTemplate
from firstread.reports import label

SHIPPED = NormalTemplate.load(Path(__file__).parents[2] / "docs" / "normal-template.txt").text
PROSE = (
    "The cardiomediastinal silhouette is within normal limits. The lungs are clear. There is no focal\n"
    "consolidation, pleural effusion or pneumothorax. No acute osseous abnormality."
)
DICTATION = """XR CHEST PA AND LATERAL
CLINICAL HISTORY: [ ]
TECHNIQUE: [PA and lateral views of the chest.]

FINDINGS

SUPPORT DEVICES: [None.]
LUNGS/PLEURA:
[Clear. No effusion.]
Pneumothorax: [None]
HEART
Normal in size.
BONES/SOFT TISSUES: [Unremarkable.]

IMPRESSION:
1. Normal chest.

Electronically signed by: Dr. A. Smith"""
ONE_LINE = "Findings: Lungs: clear. Heart: normal in size. Impression: No acute disease."
BRITISH = "- Normal cardiac and mediastinal contours\n- Lungs and pleural spaces are clear\n\nConclusion: Normal study"


@pytest.fixture(scope="module")
def drafter_for(lexicon, database_of):
    database = database_of(["The heart is mildly enlarged. No pneumothorax."] * 3)
    return lambda text: Drafter(lexicon, database, NormalTemplate(text))


def test_each_sentence_is_kept_replaced_or_left_open(drafter_for, decide):
    decision = decide(
        "cardiomegaly|mild",
        "scoliosis",
        others=Call.NOT_ASSESSED,
        pleural_effusion=Call.ABSENT,
        edema=Call.INDETERMINATE,
    )
    assert drafter_for(SHIPPED).draft(decision).text == (
        "COMPARISON: [None.]\n\nFINDINGS:\n[Lines and tubes: None.]\n"
        "Heart and mediastinum: The heart is mildly enlarged. [The mediastinal contours are normal.]\n"
        "Lungs: [The lungs are clear.] [No pulmonary edema.]\n"
        "Pleura: No pleural effusion. [No pneumothorax.]\n"
        "Bones: [No acute bony abnormality.] There is scoliosis.\n\n"
        "IMPRESSION: Mild cardiomegaly.\nNot assessed: consolidation, pneumothorax."
    )


@pytest.mark.parametrize("finding", ["airspace_disease", "edema", "nodule", "pneumonia"])
def test_a_hedge_stands_under_its_own_heading(drafter_for, decide, finding):
    decision = decide(others=Call.INDETERMINATE)._replace(hedged=(finding,))
    assert re.search(r"^Lungs: .*cannot be excluded", drafter_for(SHIPPED).draft(decision).text, re.M)


def test_a_contradicted_sentence_still_speaks_of_its_other_findings(drafter_for, decide):
    text = drafter_for(PROSE).draft(decide("pleural_effusion|left", pneumothorax=Call.INDETERMINATE)).text
    assert "There is a left pleural effusion. No consolidation. [No pneumothorax.]" in text
    assert text.endswith("\nIMPRESSION: Left pleural effusion.")


def test_a_dictation_systems_layout_is_kept(drafter_for, decide):
    text = drafter_for(DICTATION).draft(decide("pneumothorax|right", nodule=Call.NOT_ASSESSED)).text
    assert text == (
        "[XR CHEST PA AND LATERAL]\nCLINICAL HISTORY: [***]\nTECHNIQUE: [PA and lateral views of the chest.]\n\n"
        "FINDINGS\n\nSUPPORT DEVICES: None.\nLUNGS/PLEURA:\nNo effusion.\n"
        "Pneumothorax: There is a right pneumothorax.\nHEART\nNormal in size.\nBONES/SOFT TISSUES: [Unremarkable.]\n\n"
        "IMPRESSION:\n1. Right pneumothorax.\n\nElectronically signed by: [Dr. A. Smith]"
    )


@pytest.mark.parametrize(
    ("sentence", "doubted"),
    [
        ("The lungs are clear.", "nodule"),
        ("The heart is normal.", "pericardial_effusion"),
        ("No focal airspace disease.", "consolidation"),
        ("The costophrenic angles are sharp.", "pleural_effusion"),
        ("Lines and tubes: None.", "picc"),
    ],
)
def test_a_sentence_is_kept_only_if_all_that_it_covers_is_ruled_out(drafter_for, decide, sentence, doubted):
    drafter = drafter_for(sentence)
    assert drafter.draft(decide()).text.startswith(sentence)
    assert drafter.draft(decide(**{doubted: Call.NOT_ASSESSED})).text.startswith(f"[{sentence}]")


@pytest.mark.parametrize(
    "sentence",
    [
        "No pneumothorax, and the bones are intact.",
        "No effusion or other abnormality.",
        "No pneumothorax, as before.",
        "The thyroid is normal.",
        "Mild degenerative changes.",
    ],
)
def test_what_goes_beyond_the_calls_is_always_left_open(drafter_for, decide, sentence):
    assert drafter_for(sentence).draft(decide()).text.startswith(f"[{sentence}]")


@pytest.mark.parametrize("template", [SHIPPED, PROSE, DICTATION, ONE_LINE, BRITISH, "IMPRESSION: Normal.", "HISTORY:"])
def test_the_plain_sentences_of_any_filled_template_give_back_the_decision(drafter_for, lexicon, database_of, template):
    drafter, choose, phraser = drafter_for(template), random.Random(0), database_of([""]).phraser
    drafter._assemble = lambda *_: pytest.fail("The template was given up.")
    for _ in range(100):
        decision = random_decision(choose, lexicon, phraser)
        draft = drafter.draft(decision)
        mentions = label(re.sub(r"\[.*?\]", "", draft.text)).findings
        assert sorted({m.ffl for m in mentions if m.status == "present"}) == decision.labels, draft.text
        assert {m.finding for m in mentions if m.status == "uncertain"} == set(decision.hedged), draft.text
        assert all(decision.calls[m.finding] is Call.ABSENT for m in mentions if m.status == "absent"), draft.text
        assert all(sentence.text in draft.text for sentence in draft.sentences)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "normal.txt").write_bytes("• Clear.  \r\n• No effusion.\r\n".encode(encoding))
    assert NormalTemplate.load(tmp_path / "normal.txt").text == "• Clear.\n• No effusion."


@pytest.mark.parametrize(
    ("content", "cause"), [(b" \n", "no text"), (b"PK\x03\x04", "not plain text"), (b"Clear. " * 9000, "limit")]
)
def test_a_file_that_is_no_template_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "normal").write_bytes(content)
    with pytest.raises(FirstreadError, match=cause):
        NormalTemplate.load(tmp_path / "normal")
