import json
from functools import partial
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from firstread.drafting import DecisionRule, Drafter, Vocabulary
from firstread.evaluation.drafts import SYSTEMS, Archive, drafts_sentence, score_decisions, score_drafts
from firstread.inference.reader import Observation, Reader
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.index import index_reports
from firstread.reports import label
from firstread.reports.targets import binary_truth, finding_targets
from firstread.settings.drafts import DraftSettings

LEFT, RIGHT = "Left pleural effusion, told to Dr. Okonkwo.", "Right pleural effusion."
HEART, NORMAL = "Cardiomegaly. No pleural effusion.", "The lungs are clear."
ARCHIVE = [LEFT, RIGHT, HEART, NORMAL] * 12


def seeing(texts, findings, vocabulary):
    """What a model observes that sees exactly what these texts say."""
    reports = [label(text) for text in texts]
    core = np.where(finding_targets(reports, findings) == 1, 0.99, 0.01)
    fine = np.where(vocabulary.encode(reports) == 1, 0.99, 0.01)
    return Observation(findings, core, fine, None, None, np.hstack([core, fine]), None)


@pytest.fixture(scope="module")
def reader():
    lexicon, reports, ids = Lexicon.load(), [label(text) for text in ARCHIVE], [str(n) for n in range(len(ARCHIVE))]
    findings, vocabulary = list(lexicon.findings), Vocabulary.build(reports, ids, lexicon)
    seen = seeing(ARCHIVE, findings, vocabulary)
    rule = DecisionRule.fit(
        lexicon=lexicon,
        findings=findings,
        probabilities=seen.probabilities,
        targets=binary_truth(finding_targets(reports, findings)),
        vocabulary=vocabulary,
        fine_probabilities=seen.fine_probabilities,
        fine_targets=vocabulary.encode(reports),
        training_cases=dict.fromkeys(findings, 12),
        settings=DraftSettings(),
    )
    rows = pa.table({"report": ARCHIVE, "study_id": ids, "patient_id": ids})
    database = index_reports(rows, lexicon, DraftSettings(), LocalExecutor())
    parts = {
        "lexicon": lexicon,
        "findings": findings,
        "vocabulary": vocabulary,
        "rule": rule.call_rule,
        "database": database,
    }
    reader = SimpleNamespace(**parts, decision_rule=rule, drafter=Drafter(lexicon, database))
    reader.decide = partial(Reader.decide, reader)
    return reader


def test_scores_worked_out_by_hand(reader):
    # One right, one on the wrong side, one missed, one false alarm, and one with no report.
    truth, seen = [LEFT, LEFT, RIGHT, NORMAL, ""], [LEFT, RIGHT, NORMAL, HEART, HEART]
    archive = Archive(seeing(ARCHIVE, reader.findings, reader.vocabulary).embedding, ARCHIVE)
    scores = score_drafts(reader, seeing(seen, reader.findings, reader.vocabulary), truth, archive=archive)
    systems = scores["systems"]
    assert (scores["images"], scores["round_trip_failures"], list(systems)) == (4, 0, list(SYSTEMS))
    for name in ("drafts", "templates", "nearest_image"):
        figures = [systems[name][f"{level}_{kind}"] for level in ("core", "fine") for kind in ("precision", "recall")]
        assert figures == pytest.approx([2 / 3, 2 / 3, 1 / 2, 1 / 3], abs=1e-4)
        assert (systems[name]["sides_checked"], systems[name]["wrong_sides"]) == (2, 1)
    assert (systems["cfl_only"]["core_f1"], systems["cfl_only"]["fine_f1"]) == (systems["drafts"]["core_f1"], 0)
    assert systems["true_labels"]["core_f1"] == systems["true_labels"]["fine_f1"] == 1
    assert systems["constant"]["core_precision"] is None
    denials = {"drafts": 1, "cfl_only": 1, "templates": 1, "nearest_image": 0, "constant": 3, "true_labels": 0}
    assert scores["false_denials"] == {"pleural_effusion": {"cases": 3, "assessed": True, **denials}}
    assert scores["auc"]["core"]["mean"] == pytest.approx(5 / 6, abs=1e-4)
    assert "Okonkwo" not in json.dumps(scores, allow_nan=False)


def test_images_without_reports_give_undefined_figures(reader):
    scores = score_drafts(reader, seeing([NORMAL], reader.findings, reader.vocabulary), [""])
    assert scores["images"] == 0
    assert scores["systems"]["drafts"]["core_f1"] is scores["systems"]["drafts"]["bleu_4"] is None
    assert "nearest_image" not in scores["systems"]


def test_edits_worked_out_by_hand(reader):
    truth = [LEFT, LEFT, f"{HEART} Nodule.", NORMAL, NORMAL, NORMAL, "Possible cardiomegaly."]
    seen = seeing([LEFT, NORMAL, HEART, HEART, NORMAL, NORMAL, HEART], reader.findings, reader.vocabulary)
    # A right hedge, a wrong hedge, and a suggestion that stays out of the text.
    seen.probabilities[[1, 4], reader.findings.index("pleural_effusion")] = 0.3
    seen.probabilities[5, reader.findings.index("cardiomegaly")] = 0.3
    scores = score_drafts(reader, seen, truth)
    ours = scores["systems"]["drafts"]
    assert [ours[name] for name in ("deletions", "additions", "template_edits", "statements")] == [2, 1, 4, 4]
    expected = {"edit_ratio": 3 / 4, "statement_precision": 2 / 4, "normals_flagged": 2 / 3}
    assert {name: ours[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert (scores["systems"]["constant"]["edit_ratio"], scores["systems"]["true_labels"]["edit_ratio"]) == (1, 0)
    assert [scores["with_suggestions"][name] for name in ("suggestions", "precision", "recall")] == [3, 3 / 6, 3 / 4]
    assert scores["false_denials"]["nodule"]["assessed"] is False
    assert drafts_sentence(scores).startswith(
        "Drafts need 0.75 times the edits of a normal template. Of the 4 findings"
    )

    decisions = [reader.decide(seen, row) for row in range(len(seen.probabilities))]
    figures = score_decisions(decisions, label(truth), reader.vocabulary)
    assert all(figures[name] == ours[name] for name in (*expected, "core_f1", "fine_f1"))
    assert figures["false_denial_rate"] == 0 < figures["ruled_out"]
    assert set(score_decisions([], [], reader.vocabulary).values()) == {None}
