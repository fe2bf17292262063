from datetime import date

import numpy as np
import pytest

from firstread.evaluation.outcomes import ABSENT, PRESENT, Outcomes
from firstread.evaluation.subgroups import CHEST_TUBE, group_names, score_subgroups

PATIENTS = np.arange(80)


def subgroups(findings, truth, probabilities, views=("PA",) * 80, **columns):
    scores = np.array(probabilities, float).T
    outcomes = Outcomes(findings, np.array(truth).T, scores, np.where(scores >= 0.5, PRESENT, ABSENT), PATIENTS)
    return score_subgroups(outcomes, findings=findings, views=views, columns=columns, grounding=lambda _: {})


def test_a_model_that_only_sees_the_view_is_at_chance_within_each():
    ap = PATIENTS < 40
    edema = np.where(ap, PATIENTS % 4 > 0, PATIENTS % 4 == 0).astype(int)
    only_in_pa = (PATIENTS > 70).astype(int)
    scores = subgroups(["edema", "mass"], [edema, only_in_pa], [ap, only_in_pa], np.where(ap, "AP", "PA"))["view"]
    assert scores["in_mean"] == ["edema"]
    assert {name: group["mean_auc"] for name, group in scores["groups"].items()} == {"AP": 0.5, "PA": 0.5}
    assert scores["groups"]["PA"]["findings"]["mass"]["auc"] == 1


def test_a_model_that_only_sees_the_tube_misses_the_untreated_pneumothorax():
    pneumothorax, tube = (PATIENTS < 20).astype(int), (PATIENTS < 15).astype(int)
    groups = subgroups(["pneumothorax", "chest_tube"], [pneumothorax, tube], [tube, tube])[CHEST_TUBE]["groups"]
    entries = [groups[f"{word} a chest tube"]["findings"]["pneumothorax"] for word in ("with", "without")]
    assert [(entry["cases"], entry["auc"], entry["sensitivity"]) for entry in entries] == [(15, 1, 1), (5, 0.5, 0)]


def test_nothing_is_shown_unasked_without_both_groups():
    tube = (PATIENTS < 15).astype(int)
    assert subgroups(["pneumothorax", "chest_tube"], [tube, tube], [tube, tube]) == {}


def test_a_value_that_few_patients_share_is_never_named():
    values = ["North"] * 40 + ["Jane Roe"] * 30 + [" ", None] * 5
    patients = np.array([*range(40), *[40] * 30, *range(50, 60)])
    assert group_names(values, patients).tolist() == ["North"] * 40 + ["(other)"] * 30 + ["(blank)"] * 10


def test_numbers_become_quarters_in_order_and_dates_become_years():
    truth = [PATIENTS % 2]
    dates = [f"{2020 + day // 40}-03-{day % 28 + 1:02} 10:00" for day in PATIENTS]
    scores = subgroups(["edema"], truth, truth, age=PATIENTS.tolist(), date=dates, accession=PATIENTS + 7_654_321)
    assert list(scores["age"]["groups"]) == ["under 20", "20 to under 40", "40 to under 59", "59 or more"]
    assert list(scores["date"]["groups"]) == ["2020", "2021"]
    assert "7654" not in str(scores["accession"]).replace(".", "")


@pytest.mark.parametrize("form", ["%Y%m%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"])
def test_a_date_is_grouped_by_its_year_however_it_is_written(form):
    dates = [f"{date(2020 + day // 40, 3, day % 28 + 1):{form}}" for day in range(80)]
    names = group_names(dates + ["NULL"] * 10, np.arange(90)).tolist()
    assert names == ["2020"] * 40 + ["2021"] * 40 + ["(blank)"] * 10


def test_ages_as_dicom_writes_them_and_missing_ones_are_grouped_as_numbers():
    written = group_names([f"{age:03}Y" for age in range(80)] + ["n/a"] * 10, np.arange(90))
    assert written.tolist() == group_names([*range(80), *[None] * 10], np.arange(90)).tolist()
