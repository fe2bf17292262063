from types import SimpleNamespace

import numpy as np

from firstread.pipeline.sweep.drafts import held_out_decisions


def test_no_film_is_decided_by_a_rule_that_saw_its_patient():
    patients = np.random.default_rng(0).integers(0, 12, 40).astype(str)

    def rule(settings, rows):
        return SimpleNamespace(side_rule=None, decide=lambda row, *_: (row, set(patients[rows])))

    scores = dict.fromkeys(("probabilities", "fine_probabilities"), np.arange(40))
    decisions = held_out_decisions(SimpleNamespace(patients=patients, scores=scores, rule=rule), None)
    assert [row for row, _ in decisions] == list(range(40))
    assert all(patients[row] not in fitted_to and len(fitted_to) >= 9 for row, fitted_to in decisions)
