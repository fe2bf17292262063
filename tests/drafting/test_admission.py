import random
import re

import pytest

from firstread.drafting.admission import SentenceFilter

PLANTED = [
    "Pneumothorax discussed with Dr. Okonkwo by telephone.",
    "No pneumothorax, Mark Long.",
    "NO PNEUMOTHORAX, ROSE WHITE.",
    "no pleural effusion in april may",
    "Left pleural effusion in Small.",
    "NO PNEUMOTHORAX, SMALL.",
    "Signed by Mr. Hart. Read by Will Young.",
    "No pneumothorax on 03/04/2019.",
    "No pneumothorax, MRN 4471902.",
    "Cardiomegaly in this 71-year-old.",
    "Nodule of 8 mm in the left lung.",
    "Nodule of eight millimeters.",
    "Two nodules in the left lung.",
    "XXXX left pleural effusion.",
    "No ___ pneumothorax.",
    "Stable cardiomegaly.",
    "No new consolidation.",
    "The heart size remains normal.",
    "Left pleural effusion is again seen.",
    "Left pleural effusion is larger than before.",
    "The pneumothorax has resolved.",
    "Pneumothorax is no longer seen.",
    "The chest tube has been removed.",
    "Extubated.",
    "Known emphysema.",
    "Prior granulomatous disease.",
    "Status post right mastectomy.",
    "No pneumоthorax Ива.",  # noqa: RUF001
]
CLAIMS_TOO_MUCH = [
    "Left empyema.",
    "Right mastectomy.",
    "Hickman catheter.",
    "Calcified granulomas.",
    "Cardiomegaly with a prominent thymus.",
    "Possible left pleural effusion.",
    "No large pleural effusion.",
    "No left pneumothorax.",
    "The lungs are clear.",
    "The heart is normal.",
    "Normal heart size and mediastinum.",
    "No acute cardiopulmonary abnormality.",
    "The trachea is midline.",
]


@pytest.fixture(scope="module")
def admit(lexicon):
    return SentenceFilter(lexicon).admit


@pytest.mark.parametrize("text", [*PLANTED, *CLAIMS_TOO_MUCH, "There mild cardiomegaly.", "No effusion the or mass."])
def test_a_sentence_that_says_more_than_its_labels_is_refused(admit, text):
    assert admit(text) is None


@pytest.mark.parametrize(
    ("text", "normal_form"),
    [
        ("THE HEART IS  MILDLY\nENLARGED", "The heart is mildly enlarged."),
        ("there is no pleural effusion or pneumothorax.", "There is no pleural effusion or pneumothorax."),
        ("Heart size is within normal limits.", "Heart size is within normal limits."),
        ("Small bilateral pleural effusions.", "Small bilateral pleural effusions."),
        ("RIGHT-SIDED PICC LINE.", "Right-sided PICC line."),
    ],
)
def test_a_plain_sentence_is_admitted_in_one_form(admit, text, normal_form):
    assert admit(text).text == normal_form


def test_no_name_gets_in_at_any_place_in_any_case(admit):
    choose = random.Random(0)
    names = "long white young mark may will rose field gross low little large clear free swan port lung heart".split()  # noqa: SIM905
    for _ in range(1500):
        words = choose.choice(["no pneumothorax is seen", "there is a left pneumothorax"]).split()
        words.insert(choose.randrange(len(words) + 1), f"{choose.choice(names)} {choose.choice(names)}")
        assert admit(choose.choice([str.lower, str.upper, str.capitalize])(" ".join(words))) is None


@pytest.mark.parametrize("times", [1, 300])
def test_nothing_planted_reaches_the_stored_database(database_of, tmp_path, capsys, times):
    database = database_of([f"FINDINGS: No fracture. {planted}" for planted in PLANTED] * times)
    assert [sentence.text for sentence in database.sentences] == ["No fracture."]
    database.save(tmp_path)
    written = (tmp_path / "patterns.json").read_text() + "".join(capsys.readouterr())
    assert not re.search("okonkwo|mark|rose|april|hart|young|2019|4471902|xxxx|stable|prior|mastec", written.lower())


def test_a_report_in_another_language_adds_no_pattern(lexicon):
    assert SentenceFilter(lexicon).digest("Kein Pneumothorax, keine Stauung.") is None
