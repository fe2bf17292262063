import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstread.core.errors import FirstreadError
from firstread.lexicon.descriptions import (
    ASPECTS,
    HEALTHY,
    MAX_FILE_BYTES,
    Description,
    descriptions_for,
    finding_name,
    load_descriptions,
    shipped_descriptions,
    to_yaml,
)

FIELDS = {aspect: f"words on {aspect}" for aspect in ASPECTS}
CLEAN = to_yaml({"silicosis": Description(**FIELDS)})


def lexicon_of(**parents):
    return SimpleNamespace(findings={name: SimpleNamespace(parent=parent) for name, parent in parents.items()})


def loaded(tmp_path, content):
    path = tmp_path / "new.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_descriptions(path)


def test_slots_are_in_the_papers_order_whatever_the_files_order():
    texts = Description.from_dict(dict(reversed(FIELDS.items()))).texts()
    assert texts[0] == "words on definition"
    order = ["border", "fluid", "location", "opacity", "other", "patterns", "shape", "texture"]
    assert list(texts[1:]) == [f"{aspect}: words on {aspect}" for aspect in order]


def test_every_finding_of_the_lexicon_has_its_own_description():
    from firstread.lexicon import Lexicon

    assert set(shipped_descriptions()) == set(Lexicon.load().findings)


def test_shipped_texts_are_short_and_no_two_are_the_same_query():
    texts = [text for each in (HEALTHY, *shipped_descriptions().values()) for text in each.to_dict().values()]
    assert len(set(texts)) == len(texts)
    assert [text for text in texts if not 8 <= len(text.split()) <= 20] == []


def test_a_users_finding_takes_after_its_parent_or_else_its_name():
    described = descriptions_for(lexicon_of(tiny_fleck="lung_spot", lung_spot="nodule", nodule=None, odd_sign=None))
    assert list(described) == ["tiny_fleck", "lung_spot", "nodule", "odd_sign"]
    assert described["lung_spot"].definition == "Lung spot, a kind of nodule."
    assert described["tiny_fleck"].shape == f"tiny fleck, lung spot, {described['nodule'].shape}"
    assert all("odd sign" in text.lower() for text in described["odd_sign"].texts())
    assert all(Description.from_dict(each.to_dict()) == each for each in described.values())


def test_a_users_file_replaces_ours_and_a_misspelt_name_is_not_dropped(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(CLEAN.replace("silicosis", "Nodule"))
    assert descriptions_for(lexicon_of(nodule=None), path)["nodule"].to_dict() == FIELDS
    with pytest.raises(FirstreadError, match=r"'nodule', which is not in the lexicon. Did you mean 'nodules'"):
        descriptions_for(lexicon_of(nodules=None), path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("silicosis", "Silicosis").replace("  shape", "  Shape"),
        CLEAN.replace("words on fluid", ">\n    words\n    on fluid"),
        json.dumps({"silicosis": FIELDS}, indent=2),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, content):
    assert loaded(tmp_path, content) == {"silicosis": Description(**FIELDS)}


def test_no_is_a_text(tmp_path):
    assert loaded(tmp_path, CLEAN.replace("words on fluid", "no"))["silicosis"].fluid == "no"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "Expected each finding's name"),
        ("silicosis: dust", "needs a text for each of"),
        (CLEAN.replace("  patterns", "  pattern"), "'pattern' is not an aspect. Did you mean 'patterns'"),
        (CLEAN.replace("  fluid: words on fluid\n", ""), "'silicosis': There is no text for: fluid"),
        (CLEAN.replace("words on fluid", ""), "'fluid' must be a line of words"),
        (CLEAN.replace("words on fluid", "x" * 501), "the limit is 500"),
        (CLEAN.replace("words on fluid", "none: dry"), "line 4.*quotes"),
        (CLEAN + "  shape: round\n", "'shape' is given a second time on line 11"),
        (CLEAN + CLEAN.replace("silicosis", "Silicosis"), "described twice"),
        (CLEAN.replace("words", "caf\xe9").encode("cp1252"), "not UTF-8"),
        (b"#" * (MAX_FILE_BYTES + 1), "larger than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_file_is_explained(tmp_path, content, message):
    with pytest.raises(FirstreadError, match=message):
        loaded(tmp_path, content)


def test_names_become_snake_case():
    assert [finding_name(name) for name in (" Kerley B lines", "Hampton's hump", "COVID-19")] == [
        "kerley_b_lines",
        "hamptons_hump",
        "covid_19",
    ]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(max_size=60))
def test_any_text_survives_being_written_and_read(tmp_path_factory, text):
    description = Description.from_dict({**FIELDS, "other": f"{text} sign"})
    assert loaded(tmp_path_factory.getbasetemp(), to_yaml({"no": description})) == {"no": description}
