import json
import pickle

import pytest

from firstread import FirstreadError
from firstread.lexicon import MODIFIER_KINDS, FindingType, Lexicon
from firstread.lexicon.files import shipped
from firstread.lexicon.terms import expand
from firstread.lexicon.words import split_words
from firstread.reports import Labeller, label

LEXICON = Lexicon.load()


def own(tmp_path, text):
    (tmp_path / "own.yaml").write_text(text, encoding="utf-8")
    return Lexicon.load(tmp_path / "own.yaml")


def test_it_is_as_broad_as_the_papers():
    assert len(LEXICON.findings) >= 78
    assert {finding.type for finding in LEXICON.findings.values()} == set(FindingType)
    assert tuple(LEXICON.modifiers) == MODIFIER_KINDS
    assert len(LEXICON.kind_of) == sum(map(len, LEXICON.modifiers.values()))


def test_the_shipped_files_refer_only_to_what_exists():
    anatomy = shipped("anatomy")
    places = {*anatomy["organs"], *LEXICON.modifiers["location"]}
    places |= {f"{relation}_{place}" for relation in ("above", "below", "around") for place in places}
    for finding in LEXICON.findings.values():
        assert {finding.location, *finding.wrong_sites} <= places
        assert {*finding.signs, *finding.not_in} <= places | LEXICON.findings.keys()
        assert {name for names in finding.signs.values() for name in names} <= anatomy["attributes"].keys()


def test_every_term_is_spelt_as_reports_are_read():
    assert [phrase for phrase in LEXICON.terms if split_words(" ".join(phrase)) != phrase] == []


@pytest.mark.parametrize("finding", LEXICON.findings.values(), ids=lambda finding: finding.name)
def test_a_findings_phrase_reads_back(finding):
    for wording, status in (("There is {}.", "present"), ("No {}.", "absent"), ("{} cannot be excluded.", "uncertain")):
        mentions = label(wording.format(finding.phrase)).findings
        assert [(m.finding, m.status, m.modifiers) for m in mentions] == [(finding.name, status, {})]


@pytest.mark.parametrize("value", sorted(LEXICON.kind_of.keys() - {"resolved", "cavitary"}))
def test_a_modifier_reads_back(value):
    mention = next(m for m in label(f"{value.replace('_', ' ')} granuloma").findings if m.finding == "granuloma")
    assert mention.modifiers[LEXICON.kind_of[value]] == value


def test_patterns_expand():
    assert set(expand("(big) a|b_c")) == {("big", "a"), ("big", "b", "c"), ("a",), ("b", "c")}


def test_roll_up_runs_both_ways():
    assert LEXICON.ancestors("picc") == ("central_venous_catheter", "tube_or_line")
    assert set(LEXICON.descendants("pleural_abnormality")) == {"pleural_effusion", "pneumothorax", "pleural_thickening"}


def test_a_user_adds_and_overrides(tmp_path):
    lexicon = own(
        tmp_path,
        """
        findings:
          hampton_hump: {parent: opacity, criticality: 9, terms: ["Hampton's hump"]}
          pleural_effusion: {terms: [water on the lung], criticality: 8}
          infiltrate: {terms: [consolidation]}
        modifiers: {laterality: {left: [sinister]}, appearance: {wedge_shaped: [triangular]}}
        cues: {negation: [no, sans]}
        headers: {history: [anamnesis]}
        ignore: [collapse]
        """,
    )
    text = "Anamnesis: edema. Findings: Triangular sinister Hampton\u2019s humps. Sans water on the lung."
    text += " Consolidation. Collapse."
    expected = ["yes|hampton_hump|left|wedge_shaped", "no|pleural_effusion", "yes|infiltrate"]
    stored = Lexicon.from_dict(json.loads(json.dumps(lexicon.to_dict())))
    for copy in (lexicon, stored, pickle.loads(pickle.dumps(lexicon))):
        assert [m.ffl.partition("|")[2] for m in Labeller(copy).label(text).findings] == expected
        assert copy.findings["pleural_effusion"].criticality == 8
    assert Lexicon.load().to_dict() == LEXICON.to_dict()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("finding: {}", "unknown field `finding`"),
        ("findings: [", "not valid YAML"),
        ("findings: {nodule: {criticality: 11}}", "nodule.*<= 10"),
        ("findings: {nodule: {term: [spot]}}", "unknown field `term`"),
        ("findings: {nodule: {terms: spot}}", "Expected `array`"),
        ("findings: {nodule: {terms: ['']}}", "no word in it"),
        ("findings: {nodul: {criticality: 3}}", "Did you mean 'nodule'"),
        ("findings: {Big Spot: {terms: [spot]}}", "Big Spot"),
        ("findings: {spot: {terms: [spot], parent: nodul}}", "Did you mean 'nodule'"),
        ("findings: {spot: {terms: [spot], location: lunk}}", "Did you mean 'lung'"),
        ("findings: {spot: {terms: [spot], type: thing}}", "thing"),
        ("findings: {opacity: {parent: consolidation}}", "rolls up to itself"),
        ("findings: {nodule: {terms: [a]}, nodule: {terms: [b]}}", "given a second time"),
        ("modifiers: {colour: {red: [red]}}", "kind of modifier"),
        ("modifiers: {size: {mild: [wee]}}", "already a value of severity"),
        ("cues: {negaton: [sans]}", "Did you mean 'negation'"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(FirstreadError, match=f"own.yaml.*{message}"):
        own(tmp_path, text)


def test_a_users_file_is_laid_over_a_stored_models_additions(tmp_path):
    stored = own(tmp_path, "findings: {hump: {criticality: 9, terms: [hump, bump]}, nodule: {terms: [dot]}}")
    (tmp_path / "later.yaml").write_text("findings: {hump: {criticality: 3, terms: [knoll]}, mass: {terms: [bump]}}")
    lexicon = Lexicon.load(tmp_path / "later.yaml", inherited=stored.additions)
    mentions = Labeller(lexicon).label("Hump. Bump. Knoll. Dot.").findings
    assert [mention.finding for mention in mentions] == ["hump", "mass", "hump", "nodule"]
    assert lexicon.findings["hump"].criticality == 3
    assert Lexicon.load(inherited=stored.additions).to_dict() == stored.to_dict()
