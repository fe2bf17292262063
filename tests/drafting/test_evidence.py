import numpy as np

from firstread.drafting.evidence import Evidence
from firstread.settings.drafts import DraftSettings

TRUTH, PATIENTS = np.repeat([1, 0], [10, 100]), np.arange(110)


def test_a_critical_finding_needs_stronger_evidence_to_be_denied():
    auc_of_three_quarters = Evidence(TRUTH, np.concatenate([np.full(10, 0.745), np.arange(100) / 100]), PATIENTS)
    assert auc_of_three_quarters.shortfall(50, False, DraftSettings()) is None
    assert "chance" in auc_of_three_quarters.shortfall(50, True, DraftSettings())
    assert (
        auc_of_three_quarters.rule_out(False, DraftSettings())
        > 0
        == auc_of_three_quarters.rule_out(True, DraftSettings())
    )


def test_a_one_in_ten_chance_is_never_denied():
    assert Evidence(TRUTH, np.where(TRUTH, 0.99, 0.01), PATIENTS).rule_out(True, DraftSettings()) == 0.1
