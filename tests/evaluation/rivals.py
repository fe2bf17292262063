"""Simulated pairs of models, on patients who may have several films."""

import numpy as np

from firstread.evaluation.comparison.measures import Pairing, Side
from firstread.evaluation.comparison.verdict import questions_of, results_of, verdict_of
from firstread.evaluation.outcomes import ABSENT, INDETERMINATE, PRESENT, SUGGESTED, Outcomes
from firstread.metrics.calibration import sigmoid

FINDINGS = [f"finding_{number}" for number in range(8)]
CRITICAL = FINDINGS[::2]
PREVALENCES = np.geomspace(0.01, 0.2, len(FINDINGS))


def side(truth, scores, patients, separation, shift=0.0, rule_out=0.3, hedge_all=False):
    """Calibrated for scores of unit spread whose cases lie `separation` higher, unless it is shifted."""
    probabilities = sigmoid(separation * (scores - separation / 2) + np.log(PREVALENCES / (1 - PREVALENCES)) + shift)
    doubt = SUGGESTED if hedge_all else INDETERMINATE
    denied = probabilities < (0 if hedge_all else rule_out) * PREVALENCES
    calls = np.select([probabilities >= 0.5, denied], [PRESENT, ABSENT], doubt)
    outcomes = Outcomes(FINDINGS, truth, probabilities, calls, patients)
    return Side(outcomes, FINDINGS, FINDINGS, hedge_from=0 if hedge_all else 0.25)


def pairing(seed, patients=400, films_each=1, old=None, new=None):
    """`old` and `new` are the arguments of `side`. Half of each model's noise is its own, and follows the patient."""
    random = np.random.default_rng([seed, patients, films_each])
    owner = np.repeat(np.arange(patients), random.geometric(1 / films_each, patients))

    def noise():
        return 0.9 * random.normal(size=(patients, len(FINDINGS)))[owner] + 0.436 * random.normal(size=truth.shape)

    truth = (random.random((patients, len(FINDINGS))) < PREVALENCES).astype(int)[owner]
    shared, sides = noise(), []
    for settings in ({"separation": 1.3} | (each or {}) for each in (old, new)):
        scores = truth * settings["separation"] + (shared + noise()) / np.sqrt(2)
        sides.append(side(truth, scores, owner, **settings))
    groups = {"sex": {"F": owner % 2 == 0, "M": owner % 2 == 1}, "view": {"AP": owner % 5 == 0, "PA": owner % 5 > 0}}
    return Pairing(*sides, critical=CRITICAL, groups=groups)


def results(models):
    return results_of(questions_of(models), models.known.patients)


def verdicts(count, **settings):
    return [verdict_of(results(pairing(seed, **settings))) for seed in range(count)]
