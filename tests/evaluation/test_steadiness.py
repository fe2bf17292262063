import numpy as np
import pytest
from tests.evaluation.test_scoring import Listed

from firstread.core.tables import Table
from firstread.evaluation import steadiness
from firstread.evaluation.examples import Example, Facts
from firstread.evaluation.observer import Observer
from firstread.evaluation.outcomes import ABSENT
from firstread.evaluation.sample import take_sample
from firstread.evaluation.steadiness import score_steadiness
from firstread.images import load_film
from firstread.images.changes import CHANGES, Change, without_bases

FINDINGS = ["pleural_effusion", "cardiomegaly", "pneumothorax"]


@pytest.fixture(scope="module")
def observer(tiny_model):
    return Observer(tiny_model)


@pytest.fixture(scope="module")
def examples(tiny_run, observer):
    folder = tiny_run / "shards" / "phantoms"
    return Listed(
        Example(
            Facts(place, row["image"], str(place), "PA", None, {}),
            load_film(folder / row["image"], observer.model.image_size).pixels,
            np.array([int(row[name]) for name in FINDINGS]),
            {},
        )
        for place, row in enumerate([row for row in Table(folder / "labels.csv") if row["split"] == "test"][:48])
    )


def test_a_frame_changes_nothing_and_a_film_without_bases_is_warned_of(observer, examples):
    scores = score_steadiness(observer, examples, take_sample(observer, examples, FINDINGS), most=8)
    assert scores["images"] == 8 <= scores["cases"] and list(scores["changes"]) == list(CHANGES)
    frame, cut = scores["changes"]["black_frame"], scores["changes"]["bases_cut_off"]
    assert frame["halved"] == frame["warned"] == frame["refused"] == 0 < frame["halved_interval"][1]
    assert cut["warned"] > 0.8 and cut["absent"] == 0


def test_a_lost_finding_is_counted_as_halved_and_a_refused_film_is_not(observer, examples, monkeypatch):
    sample = take_sample(observer, examples, FINDINGS)
    normal = examples[sample.indices[np.max(sample.probabilities, axis=1).argmin()]].pixels
    swaps = {"healed": Change("", lambda _: normal), "blank": Change("", np.zeros_like)}
    monkeypatch.setattr(steadiness, "CHANGES", swaps)
    healed, blank = score_steadiness(observer, examples, sample)["changes"].values()
    assert (healed["halved_unwarned"], healed["refused"], blank["halved"], blank["refused"]) == (1, 0, 0, 1)


def test_without_a_likely_true_finding_there_is_no_table(observer, examples):
    healthy = Listed(each._replace(truth=each.truth * 0) for each in examples[:4])
    assert score_steadiness(observer, healthy, take_sample(observer, healthy, FINDINGS)) == {}


def test_cut_off_films_are_scored_with_predicts_calls(observer, examples):
    size = observer.model.image_size
    cut = Listed(each._replace(pixels=load_film(without_bases(each.pixels), size).pixels) for each in examples[:8])
    assert (take_sample(observer, examples, FINDINGS).outcomes().calls == ABSENT).any()
    assert not (take_sample(observer, cut, FINDINGS).outcomes().calls == ABSENT).any()
