import pytest

from firstread.reports import Labeller


@pytest.fixture(scope="module")
def labeller():
    return Labeller()


@pytest.mark.parametrize(
    ("report", "wanted"),
    [
        ("Small left effusion. No pneumothorax.", [("side", "left"), ("negation", "No")]),
        ("A pneumothorax is not seen.", [("negation", "not seen")]),
        ("Right basal pneumonia cannot be excluded.", [("side", "Right"), ("hedge", "cannot be excluded")]),
        ("The edema has resolved. Possible nodule.", [("negation", "resolved"), ("hedge", "Possible")]),
        ("No change in the bilateral effusions.", [("side", "bilateral")]),
        ("<p>No <b>left</b> effusion.</p>", [("negation", "No"), ("side", "left")]),
        ("HISTORY: No left pneumothorax last week.\nFINDINGS: Cardiomegaly.", []),
    ],
)
def test_cue_words_are_those_that_gave_a_label_its_side_or_status(labeller, report, wanted):
    assert [(words.kind, report[slice(*words.span)]) for words in labeller.cue_words(report)] == wanted
