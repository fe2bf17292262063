import pytest

from firstread.drafting import Vocabulary
from firstread.drafting.labels import positive_labels
from firstread.drafting.vocabulary import MAX_LABELS
from firstread.reports import FineLabel, label

EFFUSION = "anatomical_finding|yes|pleural_effusion"


def build(texts, lexicon, patients=None):
    return Vocabulary.build(map(label, texts), patients or map(str, range(len(texts))), lexicon, min_patients=3)


@pytest.fixture(scope="module")
def vocabulary(lexicon):
    texts = ["Small left pleural effusion, unchanged."] * 3 + ["Large right pleural effusion.", "Pneumothorax."]
    return build(texts, lexicon)


def test_common_labels_are_kept_with_their_mirror_images_and_without_change(vocabulary):
    endings = ["", "|left", "|left|small", "|right", "|right|small", "|small"]
    assert vocabulary.labels == [EFFUSION + ending for ending in endings]
    assert vocabulary.mirrored() == [0, 3, 4, 1, 2, 5]
    assert vocabulary.share_mapped == 4 / 5


def test_support_counts_patients(lexicon):
    assert build(["Cardiomegaly."] * 9, lexicon, ["a", "b", "a"] * 3).labels == []


@pytest.mark.parametrize(
    ("rare", "kept"), [("|right|large", "|right"), ("|bilateral|small", "|small"), ("|bilateral|large", "")]
)
def test_a_rare_label_maps_only_by_dropping_modifiers(vocabulary, rare, kept):
    assert vocabulary.nearest(FineLabel.parse(EFFUSION + rare)) == EFFUSION + kept


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("Small left pleural effusion.", [1, 1, 1, 0, 0, 1]),
        ("Right pleural effusion.", [1, 0, 0, 1, -1, -1]),
        ("Large pleural effusion.", [1, -1, 0, -1, 0, 0]),
        ("Small left pleural effusion. Small right pleural effusion.", [1, 0, 0, 0, 0, 1]),
        ("No pleural effusion.", [0] * 6),
        ("The lungs are clear.", [0] * 6),
        ("Possible left pleural effusion.", [-1] * 6),
        ("No interval change.", [-1] * 6),
    ],
)
def test_what_a_report_does_not_say_is_skipped(vocabulary, text, row):
    assert vocabulary.encode([label(text)]).tolist() == [row]


def test_an_impression_that_repeats_a_finding_adds_no_label(lexicon):
    report = label("FINDINGS: Small left pleural effusion. IMPRESSION: Left pleural effusion.")
    assert positive_labels(report.findings, lexicon) == [f"{EFFUSION}|left|small"]


def test_an_empty_archive_gives_an_empty_vocabulary(lexicon):
    empty = Vocabulary.from_dict(build([], lexicon).to_dict(), lexicon)
    assert empty.encode([label("Cardiomegaly.")]).shape == (1, 0)
    assert empty.share_mapped is None


def test_a_large_archive_keeps_every_finding_within_the_limit(lexicon):
    bare = [f"{finding.type}|yes|{name}" for name, finding in lexicon.findings.items()]
    labels = [f"{one}|{side}|{size}" for one in bare for side in ("left", "right") for size in ("small", "large")]
    vocabulary = Vocabulary.from_labels([labels], ["a"], lexicon, min_patients=1)
    assert set(bare) < set(vocabulary.labels)
    assert MAX_LABELS - 1 <= len(vocabulary.labels) <= MAX_LABELS
    assert sorted(vocabulary.mirrored()) == list(range(len(vocabulary.labels)))
