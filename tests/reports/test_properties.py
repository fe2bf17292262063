"""What holds for every report. All randomness is seeded."""

import itertools
import random
import re
import sys
import textwrap

import pytest
from tests.reports.wordings import all_cases, unmet

from firstread.core.tables import Table
from firstread.reports import LabelledReport, Labeller, label

CASES = [text for text, _ in all_cases() if "rtf1" not in text]  # case and spacing are part of its syntax
PROSE = [
    text for text in CASES if "\n" not in text and not re.search(r"[☐☒]|\[ \]|\( \)", text)
]  # a form is read by lines
# With one word on each line, "staging:" cannot be told from the name of a field, such as "Follow-up:".
LIKE_A_FORM = "Lymphoma staging: "
OTHER_SIDE = {"left": "right", "right": "left"}
# Abbreviations and lobes that name a side in other words, and the verb.
FIXED_SIDE = re.compile(
    r"\b([lr][uml]l|[lr]t?|lingula\w*|middle lobe|rij|lij|rigth|rihgt|write|rite|[lr]mb|icd"
    r"|\w+(left|right)|(left|right)\w+"
    r"|left after|been left|left in situ|is left|has left|message left|(left|right) atrium)\b",
    re.IGNORECASE,
)


@pytest.fixture(scope="module", params=["cases", "openi"])
def reports(request):
    if request.param == "cases":
        return PROSE
    table = Table(request.getfixturevalue("public_data") / "openi" / "reports.csv", ["report"])
    return [row["report"] for row in table]


def fine_labels(text):
    report = label(text)
    return report.status, report.complete, [mention.ffl for mention in report.findings]


def test_case_changes_no_label(reports):
    generator = random.Random(0)
    for text in [*reports, *CASES]:
        mixed = "".join(generator.choice((letter.lower(), letter.upper())) for letter in text)
        assert fine_labels(text) == fine_labels(text.upper()) == fine_labels(text.lower()) == fine_labels(mixed), text


def test_spacing_changes_no_label(reports):
    generator = random.Random(1)
    for text in [*reports, *CASES]:
        spaced = re.sub(" ", lambda _: generator.choice([" ", "  ", "\t", "\u00a0", "    "]), text)
        assert fine_labels(f"  {spaced} \n".replace("\n", "\r\n")) == fine_labels(text), text


@pytest.mark.parametrize("width", [1, 20, 45, 72, 10_000])
def test_line_wrapping_changes_no_label(reports, width):
    for text in reports:
        if width == 1 and text.startswith(LIKE_A_FORM):
            continue
        wrapped = textwrap.fill(text, width, break_long_words=False)
        assert fine_labels(wrapped) == fine_labels(text), wrapped


def test_swapping_left_and_right_swaps_only_the_sides(reports):
    for text in reports:
        if FIXED_SIDE.search(text):
            continue
        swapped = re.sub(r"\b(left|right)\b", lambda match: OTHER_SIDE[match[0].lower()], text, flags=re.IGNORECASE)
        expected = ["|".join(OTHER_SIDE.get(part, part) for part in ffl.split("|")) for ffl in fine_labels(text)[2]]
        assert fine_labels(swapped)[2] == expected, text


STATEMENTS = {
    "+": ["there is a {}", "the {} is unchanged", "the {} has not resolved", "there is no change in the {}"],
    "-": ["there is no {}", "no {} is seen", "{} is not seen"],
    "!": ["the {} has resolved", "there has been resolution of the {}"],
    "?": ["a {} cannot be excluded", "there may be a {}", "a {} is possible", "I cannot exclude a {}"],
}


@pytest.mark.parametrize("joined", ["{} and {}.", "{}, {}.", "{} but {}.", "- {}\n- {}", "1. {} 2. {}"])
def test_two_statements_keep_their_own_status_and_side(joined):
    statements = [(sign, wording) for sign, wordings in STATEMENTS.items() for wording in wordings]
    for pair in itertools.product(statements, repeat=2):
        parts, expectations = [], []
        for (sign, wording), side, finding in zip(pair, ("left", "right"), ("nodule", "pneumothorax"), strict=True):
            parts.append(wording.format(f"{side} {finding}"))
            expectations.append(sign + finding + (f":{side}" if sign in "+?" else ""))
        assert unmet(label(joined.format(*parts)), expectations) == [], parts


def test_what_was_labelled_before_changes_nothing():
    seasoned, generator = Labeller(), random.Random(2)
    texts = [" ".join(generator.sample(PROSE, 3)) for _ in range(300)]
    for text in texts:
        for mention in seasoned.label(text).findings:
            mention.modifiers["laterality"] = "spoilt"
            mention.parents.append("spoilt")
    fresh = Labeller()
    assert [seasoned.label(text) for text in texts] == [fresh.label(text) for text in reversed(texts)][::-1]


def test_any_jumble_of_terms_gives_a_sound_record():
    labeller, generator = Labeller(), random.Random(3)
    by_meaning = {}
    for phrase, term in labeller.lexicon.terms.items():
        by_meaning.setdefault((term.cue, term.header, bool(term.findings), term.attributes), []).append(
            " ".join(phrase)
        )
    groups = [*by_meaning.values(), *[["effusion", "left", "heart", ":", ".", "-", "?", "1", "xxxx", "nodule"]] * 60]
    for _ in range(6000):
        words = [generator.choice(generator.choice(groups)) for _ in range(generator.randint(1, 14))]
        text = "".join(word + generator.choice([" ", " ", " ", "\n", "\n\n", "", "-\n"]) for word in words)
        report = labeller.label(text)
        assert LabelledReport.from_json(report.to_json()) == report
        assert all(0 <= m.span[0] < m.span[1] <= len(text) for m in report.findings), text


def lines_run(labeller, text):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        labeller.label(text)
    finally:
        sys.settrace(None)
    return count


@pytest.mark.parametrize(
    "unit",
    [
        "no effusion left heart enlarged small pneumothorax ",
        "no effusion, ",
        "effusion or ",
        "left and ",
        "effusion in the left base and ",
        "heart normal enlarged ",
        "enlarged heart aorta ",
        "enlarged heart ",
        "calcified tortuous aorta hilum ",
        "effusion of ",
        "effusion not seen ",
        "history: a ",
        "addendum: left effusion. ",
        "effusion: ",
        "this is not seen, ",
        "opacity at the left base, right apex, may be ",
    ],
)
def test_work_is_linear_in_length(unit):
    """Counted in lines of Python run, which no busy machine can disturb."""
    labeller = Labeller()
    short, long = (lines_run(labeller, unit * repeats) for repeats in (100, 400))
    assert long < 5 * short
