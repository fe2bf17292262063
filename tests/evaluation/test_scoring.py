"""Sites, the model's own calls, and the pages as a browser shows them, on the tiny phantom run."""

import json
import re
from collections import Counter
from copy import copy
from datetime import UTC, datetime

import msgspec
import numpy as np
import pytest
from tests.evaluation.browser import assert_readable

from firstread.core.errors import FirstreadError
from firstread.core.tables import Table
from firstread.datasets.files import LeftOut, Reason
from firstread.evaluation import files
from firstread.evaluation.examples import Example, Facts
from firstread.evaluation.observer import Observer
from firstread.evaluation.regions import SIDE
from firstread.evaluation.scoring import Task, score
from firstread.evaluation.summary import summary_lines
from firstread.images import load_film

# The last three are a parent, a name for two findings, and a finding that the model cannot assess.
TRUTH_FROM = {name: name for name in ("pleural_effusion", "cardiomegaly", "pneumothorax", "nodule")}
TRUTH_FROM |= {"pleural_abnormality": "pleural_effusion", "lung_lesion": "nodule", "edema": "consolidation"}
NORTH, SOUTH = "<b>North</b>", "South"


class Listed(list):
    def load(self, indices):
        return [self[index] for index in indices]


@pytest.fixture(scope="module")
def observer(tiny_model):
    return Observer(tiny_model)


@pytest.fixture(scope="module")
def examples(tiny_run, observer):
    """Every third label is wrong, so that there are misses and false alarms. Some films have a report or a region."""
    folder = tiny_run / "shards" / "phantoms"
    rows = [row for row in Table(folder / "labels.csv") if row["split"] == "test"]

    def example(place, findings):
        row, image = rows[place], str(folder / rows[place]["image"])
        truth = np.array([int(row[TRUTH_FROM[name]]) ^ (place % 3 == 0) for name in findings], np.int8)
        report = ["Small left pleural effusion.", " ", None, None][place % 4]
        facts = Facts(place + 2, image, f"patient {place}", ["AP", "PA"][place % 2], report, {})
        regions = {"cardiomegaly": np.tri(SIDE, dtype=bool)} if place % 5 == 0 and truth[1] else {}
        return Example(facts, load_film(image, observer.model.image_size).pixels, truth, regions)

    return lambda places, findings: Listed(example(place, findings) for place in places)


@pytest.fixture(scope="module")
def scored(observer, examples, tmp_path_factory):
    out, few = tmp_path_factory.mktemp("sites"), ["pleural_effusion", "cardiomegaly"]
    north = examples(range(48), TRUTH_FROM)
    refused = Listed([LeftOut(9, Reason.REFUSED_IMAGE, "It is blank.", "blank.png")])
    tasks = [
        Task("test", north, dict.fromkeys(TRUTH_FROM, "your labels"), validation=north, notes=["Both."], site=NORTH),
        Task("test", examples(range(50, 52), few), dict.fromkeys(few, "coders"), notes=["Both.", "Own."], site=SOUTH),
        Task("test", refused, dict.fromkeys(few, "coders"), site="West"),
    ]
    return score(observer, tasks, out), out, north


def test_the_counts_are_those_of_predicts_calls(scored, observer):
    metrics, out, north = scored
    readings = observer.model.read([example.facts.image for example in north])
    written = [row for row in Table(out / files.PREDICTIONS) if row["site"] == NORTH]
    for column, name in enumerate(TRUTH_FROM):
        if name == "lung_lesion":
            continue
        calls = [reading.findings[name].call for reading in readings]
        assert [row[f"{name}_call"] for row in written] == calls
        entry = metrics["test"]["findings"][name]
        cases, others = (Counter(c for c, e in zip(calls, north, strict=True) if e.truth[column] == t) for t in (1, 0))
        assert (Counter(entry["safety"]["cases"]), Counter(entry["safety"]["non_cases"])) == (cases, others)
        suggested = sum(name in [each.finding for each in reading.suggestions] for reading in readings)
        assert name == "pleural_abnormality" or sum(entry["safety"]["suggested"].values()) == suggested
        assert entry["sensitivity"] == (None if name == "edema" else round(cases["present"] / cases.total(), 4))


def test_a_refitted_threshold_stands_beside_the_models_calls(scored, observer):
    found = scored[0]["test"]["findings"]
    assert found["cardiomegaly"]["threshold"] == observer.model.rule.thresholds["cardiomegaly"]
    assert (found["edema"]["sensitivity"], found["edema"]["not_assessed"]) == (None, "too few training cases")
    assert found["edema"]["refitted"]["sensitivity"] > 0


@pytest.mark.parametrize("name", ["pleural_abnormality", "lung_lesion"])
def test_a_broad_finding_is_called_through_its_kinds(scored, name):
    entry = scored[0]["test"]["findings"][name]
    assert (entry["threshold_from"], entry["not_assessed"]) == ("its kinds", None)
    assert entry["safety"]["cases"]["present"] > 0 == entry["safety"]["cases"]["absent"]


def test_each_site_has_its_own_scores_and_the_first_is_the_headline(scored):
    metrics, out, _ = scored
    assert metrics == json.loads((out / files.METRICS).read_text())
    assert {name: site["images"] for name, site in metrics["sites"].items()} == {NORTH: 48, SOUTH: 2}
    assert metrics["test"] == metrics["sites"][NORTH]
    assert metrics["notes"] == ["Both.", "None of the test images of West can be scored: 1 refused image."]
    assert [row["site"] for row in Table(out / files.LEFT_OUT)] == ["West"]
    assert [row["edema_call"] for row in Table(out / files.PREDICTIONS) if row["site"] == SOUTH] == ["", ""]
    lines = summary_lines(metrics)
    assert "South: scored 2 images of 2 patients (test)." in lines
    assert (lines.count("Both."), lines.count("Own.")) == (1, 1)


def test_drafts_are_scored_on_the_images_that_have_a_report(scored):
    north, south = scored[0]["sites"].values()
    assert north["drafts"]["images"] == 12 and "drafts" not in south


def test_only_all_sites_being_empty_is_an_error(observer, tmp_path):
    with pytest.raises(FirstreadError, match="There are no test images of A to score"):
        score(observer, [Task("test", Listed(), {"nodule": "coders"}, site=name) for name in "AB"], tmp_path)


def test_the_gallery_follows_the_calls(scored):
    page = (scored[1] / files.GALLERY).read_text()
    shown = {(kind, call) for kind, call in re.findall(r'alt="([^"]+)"[^>]*>\s*<figcaption><b>([a-z ]+),', page)}
    assert {call for kind, call in shown if kind in ("Hits", "False alarms")} == {"present"}
    assert {kind for kind, call in shown if call == "present"}.isdisjoint({"Misses", "Cases scored highest"})
    assert ("Misses", "absent") in shown


def test_the_report_prints_every_column_and_fits_a_phone(scored):
    printed = " ".join(assert_readable(scored[1] / files.REPORT).split())
    for text in ("PPV", "NPV", "Refitted thresholds", "Draft reports", "Location", "Worst subgroup", "Terms", NORTH):
        assert text in printed
    assert re.search(r"\d+ of the model's 95 findings are not assessed", printed)
    assert f"{datetime.now(UTC):%Y}" in printed and "never called" not in printed


def test_the_gallery_prints_and_fits_a_phone(scored):
    assert "False alarms" in assert_readable(scored[1] / files.GALLERY)


def test_a_model_that_assesses_nothing_says_so(observer, examples, tmp_path, monkeypatch):
    model = copy(observer.model)
    reasons = dict.fromkeys(model.findings, "too few validation cases")
    model.rule = type(model.rule)(findings=model.findings, not_assessed=reasons, critical=model.rule.critical)
    model.manifest = msgspec.structs.replace(model.manifest, training={"validation_notes": ["Edema is borrowed."]})
    monkeypatch.setattr("firstread.evaluation.observer.load_model", lambda _: model)
    few = ["nodule", "edema"]
    metrics = score(Observer("model"), Task("test", examples([2, 3, 6], few), dict.fromkeys(few, "coders")), tmp_path)
    assert "sites" not in metrics
    assert summary_lines(metrics)[-1].startswith("Warning: This model can assess none of its 95 findings.")
    opening = (tmp_path / files.REPORT).read_text().partition("<table")[0]
    assert "can assess none of its 95 findings" in opening and "Edema is borrowed." in opening


@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_known_and_unknown_gives_a_page_and_a_summary(observer, examples, tmp_path, seed):
    random, names = np.random.default_rng(seed), ["nodule", "cardiomegaly", "edema"]

    def task(site):
        chosen = examples(random.choice([1, 2, 3, 5, 10, 15], random.integers(1, 4), replace=False).tolist(), names)
        listed = Listed(each._replace(truth=random.integers(-1, seed % 3, 3, np.int8)) for each in chosen)
        return Task("test", listed, dict.fromkeys(names, "coders"), by=["sex"], validation=listed, site=site)

    metrics = score(observer, [task(site) for site in "AB"[: 1 + seed % 2]], tmp_path)
    assert json.loads(json.dumps(metrics, allow_nan=False)) == metrics
    for text in ("\n".join(summary_lines(metrics)), (tmp_path / files.REPORT).read_text()):
        assert not re.search(r"\b(None|nan|inf)\b(?! (of|reaches))", text)
