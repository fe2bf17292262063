"""A model of format 1 must keep loading, with the same answers. Never change the folder.

It was trained on phantoms, with one narrow stage. Its text encoder is left out for its size.
"""

import json
from pathlib import Path

import pytest

from firstread import Reader

FOLDER = Path(__file__).with_name("format_1")


def test_a_model_of_format_1_gives_the_answers_it_gave_when_it_was_made():
    expected = json.loads((FOLDER / "expected.json").read_text())
    reader = Reader.load(FOLDER / "model")
    (reading,) = reader.read(FOLDER / "phantom.png")
    probabilities = {name: score.probability for name, score in reading.findings.items()}
    assert probabilities == pytest.approx(expected["probabilities"], abs=0.03)
    assert reading.labels == expected["labels"] != []
    assert reader.database.retrieve(reading.labels, 1)
