"""A model of format 1 must keep loading, with the same answers. Never change the folder.

It was trained on phantoms, with one narrow stage. Its text encoder is left out for its size.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from firstread import Reader
from firstread.reports import FineLabel

FOLDER = Path(__file__).with_name("format_1")


def test_a_model_of_format_1_gives_the_answers_it_gave_when_it_was_made():
    expected = json.loads((FOLDER / "expected.json").read_text())
    reader = Reader.load(FOLDER / "model")
    (reading,) = reader.read(FOLDER / "phantom.png")
    probabilities = {name: score.probability for name, score in reading.findings.items()}
    assert probabilities == pytest.approx(expected["probabilities"], abs=0.03)
    assert reading.labels == expected["labels"] != []
    assert reader.database.retrieve(reading.labels, 1)


def test_it_states_only_what_is_likely_and_denies_only_what_it_has_a_rule_out_threshold_for():
    stored, reader = json.loads((FOLDER / "model/decision.json").read_text()), Reader.load(FOLDER / "model")
    assert stored["rule_outs"] and stored["thresholds"].keys() - stored["rule_outs"].keys()
    random, fine = np.random.default_rng(0), np.zeros(len(reader.vocabulary.labels))
    for scores in (np.zeros(len(reader.findings)), *random.random((50, len(reader.findings))) ** 4):
        decision = reader.decision_rule.decide(scores, fine)
        claims = reader.database.phraser.read(reader.drafter.draft(decision).text)
        probability = dict(zip(reader.findings, scores, strict=True))
        assert all(probability[FineLabel.parse(label).finding] >= 0.5 for label in claims.stated)
        absent = claims.denied | {name for name, call in decision.calls.items() if call == "absent"}
        assert all(probability[name] < stored["rule_outs"].get(name, 0) for name in absent)
