"""Nothing that is said around a finding makes it absent. All randomness is seeded."""

import html
import random

import pytest

from firstread import label

FINDINGS = {
    "pneumothorax": "pneumothorax",
    "pleural_effusion": "pleural effusion",
    "consolidation": "consolidation",
    "nodule": "nodule",
    "mass": "mass",
    "fracture": "fracture",
    "infiltrate": "infiltrate",
    "opacity": "opacity",
}
OTHER_SIDE = {"left": "right", "right": "left"}
STATEMENTS = [
    "there is a {side} {name}",
    "a small {side} {name} is present",
    "the {side} {name} is unchanged",
    "the {name} on the {side} has not resolved",
    "a new {side} {name} has developed",
    "the {side} {name} persists",
]
UNRELATED_DENIALS = [
    "there is no cardiomegaly",
    "no edema is seen",
    "the patient is not intubated",
    "the heart is not enlarged",
    "without suction",
    "with no prior film",
    "the tube does not cross the midline",
    "neither hilum is enlarged",
    "the lungs are free of emphysema",
    "the edema has resolved",
    "the drain has been removed",
    "cultures were negative",
    "she denies fever",
    "no {nonsense} is seen",
    "the {nonsense} is not {nonsense}ed",
]
JOINS = [". ", "; ", ", ", " and ", " but ", ", although ", ".\n", " - ", "\n\n"]
QUALIFIED_DENIALS = [
    "No new {name}.",
    "No other {name} is seen.",
    "No additional {name}.",
    "There is no large {name}.",
    "No {other} {name}.",
    "No {name} on the {other}.",
    "No contralateral {name}.",
    "No evidence of {nonsense}ic {name}.",
    "No change in the {name}.",
    "The {name} is not {nonsense}ed.",
    "There was no {name} on the prior film.",
    "No history of {name}.",
]
MARKUP = [
    "<p>{}</p><p>{}</p>",
    '<div align="left">{}</div><div align="right">{}</div>',
    "<ul><li>{}</li><li>{}</li></ul>",
    "<table><tr><td>{}</td></tr><tr><td>{}</td></tr></table>",
    "<html><head><style>p {{float: left}}</style></head><body><h3>Findings</h3>{}<p><b>{}</b></p></body></html>",
    "<p>{}<!-- no --></p>\n<p><span style='text-align: right'>{}</span></p>",
    r"{{\rtf1\ansi{{\fonttbl{{\f0 Arial;}}}}\pard\ql {}.\par\b {}.\b0\par}}",
]


def positives(seed, count=400):
    """A source of chance, a finding's name, its side, a clause that asserts it, and a way to fill in other wordings."""
    chance = random.Random(seed)
    for _ in range(count):
        finding, side = chance.choice(list(FINDINGS)), chance.choice(list(OTHER_SIDE))
        nonsense = "".join(chance.choice("bdgkvz") + chance.choice("aiou") for _ in range(3)) + "x"
        words = {"name": FINDINGS[finding], "side": side, "other": OTHER_SIDE[side], "nonsense": nonsense}
        yield chance, finding, side, chance.choice(STATEMENTS).format(**words), words


def found(text, finding):
    mentions = [m for m in label(text).findings if m.finding == finding and m.status == "present"]
    return {(m.modifiers.get("laterality"), text[slice(*m.span)]) for m in mentions}


@pytest.mark.parametrize("escape", [str, html.escape])
def test_markup_keeps_a_finding_with_its_side_and_span(escape):
    for chance, finding, side, statement, _ in positives(0):
        markup = chance.choice(MARKUP[:4] if escape is html.escape else MARKUP)
        text = escape(markup.format(chance.choice(["No edema", "No cardiomegaly or edema"]), statement))
        assert found(text, finding) == {(side, FINDINGS[finding])}, text


def test_an_unrelated_denial_before_a_finding_leaves_it_there():
    for chance, finding, side, statement, words in positives(1, 1500):
        text = chance.choice(UNRELATED_DENIALS).format(**words) + chance.choice(JOINS) + statement + "."
        assert found(text, finding) == {(side, FINDINGS[finding])}, text


def test_an_unrelated_denial_after_a_finding_leaves_it_there():
    for chance, finding, side, statement, words in positives(2, 1500):
        text = statement + chance.choice(JOINS) + chance.choice(UNRELATED_DENIALS).format(**words) + "."
        assert found(text, finding) == {(side, FINDINGS[finding])}, text


@pytest.mark.parametrize("header", ["", "\nADDENDUM: ", " Addendum - ", "\n\nCORRECTION:\n"])
def test_a_qualified_denial_removes_only_what_it_names(header):
    for chance, finding, side, statement, words in positives(3):
        denial = chance.choice(QUALIFIED_DENIALS[1:] if "new" in statement else QUALIFIED_DENIALS).format(**words)
        text = f"IMPRESSION: {statement}. {header}{denial}"
        assert (side, FINDINGS[finding]) in found(text, finding), text
