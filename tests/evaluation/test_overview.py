import pytest

from firstread.evaluation.overview import (
    coverage_warning,
    model_remarks,
    site_remarks,
    triage_sentences,
    worst_subgroup,
)
from firstread.evaluation.subgroups import CHEST_TUBE, OTHER


def model(assessed, refused):
    return {
        "kind": "reader",
        "assessed": [f"known_{index}" for index in range(assessed)],
        "not_assessed": {f"rare_{index}": "too few training cases" for index in range(refused)},
        **{name: [] for name in ("called_by_kinds", "critical", "never_absent", "validation_notes")},
    }


@pytest.mark.parametrize(
    ("assessed", "refused", "said"),
    [(0, 95, "none of its 95"), (2, 93, "only 2 of its 95"), (0, 1, "none of its 1 finding."), (1, 7, "only 1 of")],
)
def test_a_model_that_can_assess_little_gets_a_warning(assessed, refused, said):
    assert said in coverage_warning(model(assessed, refused))


@pytest.mark.parametrize(("assessed", "refused"), [(1, 0), (2, 2), (27, 68)])
def test_a_narrow_model_that_does_its_job_gets_none(assessed, refused):
    assert coverage_warning(model(assessed, refused)) is None


def test_a_critical_parent_that_its_kinds_can_call_is_no_blind_spot():
    known = model(1, 3) | {"critical": ["known_0", "rare_0", "rare_1"], "called_by_kinds": ["rare_1"]}
    named, counts, blind = model_remarks(known)
    assert named.text == "The model assesses 1 finding: known 0."
    assert counts.text.endswith("when one of its subtypes is: rare 1.")
    assert counts.text.startswith("3 of the model's 4 findings are not assessed. Why: too few training cases (3).")
    assert (blind.text, blind.warns) == ("The model can neither find nor rule out rare 0.", True)


def groups(**aucs):
    def group(auc):
        ends = auc and [auc - 0.05, auc + 0.05]
        return {"patients": 50, "mean_auc": auc, "mean_auc_interval": ends, "findings": {"pneumothorax": {"cases": 5}}}

    return {"groups": {name: group(auc) for name, auc in aucs.items()}}


def test_the_worst_subgroup_has_the_widest_gap_to_its_own_kind():
    by_sex = groups(F=0.52, M=0.5, X=None, **{OTHER: 0.1})
    worst = worst_subgroup({"subgroups": {"sex": by_sex, "view": groups(AP=0.575, PA=0.799)}})
    assert worst.warns and worst.text == (
        "Where view is AP (50 patients), the mean AUC is 0.575 (0.525 to 0.625), against 0.799 (0.749 to 0.849) for PA."
    )
    close = worst_subgroup({"subgroups": {"sex": by_sex}})
    assert not close.warns and close.text.endswith("may be chance.")
    assert worst_subgroup({"subgroups": {"sex": groups(F=0.5, M=None)}}) is None


def test_an_untreated_pneumothorax_can_be_the_worst_subgroup():
    by_tube = groups(**{"with a chest tube": 0.9, "without a chest tube": 0.6})
    assert worst_subgroup({"subgroups": {CHEST_TUBE: by_tube}}).text.startswith("For pneumothorax without a chest tube")


def finding(auc, present=0, indeterminate=0, absent=0, not_assessed=0):
    calls = {"present": present, "indeterminate": indeterminate, "absent": absent, "not_assessed": not_assessed}
    return {
        "auc": auc,
        **dict.fromkeys(("cases", "case_patients"), sum(calls.values())),
        "threshold_from": None if not_assessed else "model",
        "not_assessed": "too few training cases" if not_assessed else None,
        "safety": {"cases": calls, "suggested": {"cases": indeterminate // 2}},
    }


def test_the_opening_names_the_strong_the_weak_and_the_never_stated():
    findings = {
        "nodule": finding(0.6, indeterminate=10, absent=10),
        "pneumothorax": finding(0.9, not_assessed=25),
        "cardiomegaly": finding(0.95, present=20),
    }
    scores = {"findings": findings, "in_mean": [*findings], "min_cases": 10, "mean_auc": 0.817, "subgroups": {}}
    said = {remark.topic: remark for remark in site_remarks(scores)}
    assert said["Strong"].text.endswith("for cardiomegaly (0.95) and pneumothorax (0.90, not assessed).")
    assert said["Weak"].text == "The AUC is under 0.7 for nodule (0.60)."
    assert said["Calls"].warns and "50% present, 25% indeterminate and 25% absent" in said["Calls"].text
    assert "nodule (20). The cases of pneumothorax (25) are not assessed." in said["Never stated"].text
    assert "Strong" not in [remark.topic for remark in site_remarks(scores | {"min_cases": 1})]


def remarks_on(**scores):
    empty = {"findings": {}, "in_mean": [], "min_cases": 10, "subgroups": {}}
    return {remark.topic: remark.text for remark in site_remarks(empty | scores)}


def test_the_worklist_remark_counts_the_films_that_the_models_threshold_sets_aside():
    own = {"threshold": 0.2, "normals": 0.6, "normals_interval": [0.5, 0.7], "missed": 2}
    aside = {"sensitivity": 0.99, "critical_cases": 138, "normal_films": 55, "at_model_threshold": own}
    triage = {"set_aside": aside | {"share": 0.4, "share_interval": [0, 0.5]}, "cannot_cover": ["edema"]}
    said = remarks_on(triage=triage)["Worklist"]
    assert "33 of the 55 normal films" in said and "2 of the 138 films" in said and "Neither score covers" in said
    assert "40% (0% to 50%) of the 55 normal films. That interval reaches 0%" in triage_sentences(triage)[1]


@pytest.mark.parametrize(
    ("nodule", "ending"), [(0.5, "best at ARDS and mass (1.00), and worst at nodule (0.50)."), (1.0, "IoU 0.500.")]
)
def test_findings_that_tie_in_pointing_are_all_named(nodule, ending):
    shares = {"ards": 1.0, "mass": 1.0, "nodule": nodule}
    found = {name: {"pointing_game": share, "regions": 10} for name, share in shares.items()}
    said = remarks_on(pointing_game=0.8, dice=0.6, iou=0.5, grounding={"regions": 30, "findings": found})
    assert said["Location"].endswith(ending)
