from dataclasses import replace

import numpy as np
import pytest
from tests.images.files import dicom_file
from tests.monitoring import hospital
from tests.monitoring.hospital import DEVICES, MONDAY, films, reference, sharpened, watched, weeks
from tests.studies import film, lateral

from firstread.core.errors import ChildImage, FirstreadError
from firstread.core.tables import write_csv
from firstread.evaluation.outcomes import ABSENT, INDETERMINATE, PRESENT
from firstread.images import load_film
from firstread.images.view_check import LATERAL, UNFAMILIAR
from firstread.lexicon import Lexicon
from firstread.monitoring.log import Fate, Log
from firstread.monitoring.signed import SignedStudies
from firstread.monitoring.streams import mondays

ONE_DEVICE = {"room 1": DEVICES["room 1"]}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def logs_of(random, sizes, devices=DEVICES):
    return [log for log, _ in weeks(random, sizes, devices)]


def alerts_of(result, *keys):
    return {tuple(alert[key] for key in keys) for alert in result["alerts"]}


@pytest.mark.parametrize("size", [30, 200, 1500])
@pytest.mark.parametrize(("devices", "has_reference"), [(DEVICES, True), (ONE_DEVICE, True), (DEVICES, False)])
def test_at_most_one_unchanged_week_in_twenty_raises_an_alert(size, devices, has_reference):
    assert hospital.false_alert_share(4, size, devices, has_reference) <= 0.05


@pytest.mark.parametrize("size", [40, 200, 5000])
@pytest.mark.parametrize("has_reference", [True, False])
def test_a_change_is_caught_within_200_films_in_a_week_of_any_size(random, size, has_reference):
    logs = logs_of(random, [size] * max(2, 800 // size), ONE_DEVICE)
    log = Log.joined(logs)
    known = reference(random, devices=ONE_DEVICE) if has_reference else None
    result = watched([sharpened(log, 1.5, np.arange(len(log)) >= len(log) - 200)], known)
    assert result["alert"]
    on_images = [alert for alert in result["alerts"] if alert["kind"] == "images"]
    assert {(alert["name"], alert["gap"] > 0) for alert in on_images} == {("sharpness", True)}


def test_a_small_shift_is_no_alert_however_many_films_show_it(random):
    known, (log,) = reference(random, 20_000, ONE_DEVICE), logs_of(random, [50_000], ONE_DEVICE)
    result = watched([sharpened(log, 0.4)], known)
    assert result["weeks"][str(MONDAY)]["images"]["name"] == "sharpness"
    assert not result["alerts"]


def test_one_grey_level_is_no_alert_even_where_every_film_ties(random):
    log, truth = films(random, 400, devices=ONE_DEVICE)
    tied = [dict.fromkeys(hospital.STATISTICS, 0.0)] * len(log)
    known = hospital.Reference.of(tied, log.probabilities, truth, np.arange(len(log)), hospital.RULE)
    black = np.array(hospital.STATISTICS) == "black_level"
    shifted = [replace(log, statistics=np.tile(black * levels / 255, (len(log), 1))) for levels in (1, 8)]
    assert [watched([each], known)["alert"] for each in shifted] == [False, True]


def test_a_change_on_one_small_device_names_it_alone(random):
    known, logs = reference(random), logs_of(random, [1500] * 4)
    logs[-1] = sharpened(logs[-1], 2, logs[-1].devices == "portable")
    assert alerts_of(watched(logs, known), "week", "device", "against") == {("2026-01-26", "portable", "first_films")}


def test_a_new_device_alerts_only_if_its_films_lie_outside_the_known_range(random):
    known = reference(random)
    for offset, expected in ((1.0, set()), (5.0, {("new", "outside")})):
        logs = logs_of(random, [800], DEVICES | {"new": (0.1, offset, 0.0)})
        assert alerts_of(watched(logs, known), "device", "kind") == expected


def test_a_night_of_portable_films_is_no_alert(random):
    night = films(random, 250, MONDAY + 7, {"portable": DEVICES["portable"]})[0]
    night = replace(night, days=np.full(len(night), MONDAY + 7))
    assert not watched([*logs_of(random, [6000]), night], reference(random))["alerts"]


def test_a_fault_that_was_put_right_blames_only_its_own_week_and_stops_being_current(random):
    known, logs = reference(random, devices=ONE_DEVICE), logs_of(random, [100] * 5, ONE_DEVICE)
    logs[1] = sharpened(logs[1], 4)
    assert alerts_of(watched(logs, known), "week", "current") == {("2026-01-12", False)}
    assert [watched(logs, known, current_weeks=count)["alert"] for count in (3, 4)] == [False, True]


def test_sicker_patients_show_in_the_scores_and_the_calls(random):
    log = films(random, 1000, devices=ONE_DEVICE, sicker=2)[0]
    assert {"scores", "calls"} <= {
        kind for (kind,) in alerts_of(watched([log], reference(random, devices=ONE_DEVICE)), "kind")
    }


@pytest.mark.parametrize(
    ("fate", "share", "expected"),
    [
        (Fate.PASSED_OVER, 0.9, set()),
        (Fate.LATERAL, 0.5, set()),
        (Fate.LATERAL, 0.95, {("not_frontal",)}),
        (Fate.FAILED, 0.3, {("failed",)}),
        (Fate.UNFAMILIAR, 1, {("failed",), ("not_frontal",)}),
    ],
)
def test_refusals_alert_unless_they_are_routine(random, fate, share, expected):
    log = films(random, 400, devices=ONE_DEVICE)[0]
    log = replace(log, fates=np.where(random.random(len(log)) < share, fate, Fate.READ).astype(np.int8))
    assert alerts_of(watched([log], reference(random, devices=ONE_DEVICE)), "name") == expected


def test_the_decoders_own_refusals_are_told_apart():
    def reason(source):
        with pytest.raises((FirstreadError, ChildImage)) as refusal:
            load_film(source, 128)
        return str(refusal.value)

    routine = [lateral(1), film(1, PatientAge="004Y"), film(1, BodyPartExamined="KNEE"), film(1, Modality="CT")]
    assert {Fate.of(reason(dicom_file(dataset))) for dataset in routine} == {Fate.PASSED_OVER}
    others = None, LATERAL, UNFAMILIAR, reason(b"no image")
    assert [*map(Fate.of, others)] == [Fate.READ, Fate.LATERAL, Fate.UNFAMILIAR, Fate.FAILED]


def test_a_week_runs_from_monday_to_sunday():
    days = np.array(["2025-12-28", "2025-12-29", "2026-01-04", "2026-01-05"], "M8[D]")
    assert mondays(days).astype(str).tolist() == ["2025-12-22", "2025-12-29", "2025-12-29", "2026-01-05"]


def signed_studies(folder, log, truth, header=("AccessionNumber", "Report")):
    names = np.array([name.replace("_", " ") for name in hospital.FINDINGS])
    reports = [" ".join(f"There is {name}." for name in names[row == 1]) or "The lungs are clear." for row in truth]
    write_csv(folder / "reports.csv", header, zip(log.accessions, reports, strict=True))
    return SignedStudies.join(log, folder / "reports.csv", Lexicon.load(), {}, "utf-8")


def test_signed_reports_alert_only_in_the_week_in_which_the_model_stops_being_right(random, tmp_path):
    known, parts = reference(random, 2000), weeks(random, [600] * 4)
    log, truths = Log.joined([log for log, _ in parts]), [truth for _, truth in parts]
    truths[-1] = random.permutation(truths[-1])
    result = watched([log], known, signed_studies(tmp_path, log, np.concatenate(truths)))
    assert alerts_of(result, "week") == {("2026-01-26",)}
    assert {("auc",), ("denials",)} <= alerts_of(result, "kind")
    areas = [week["mean_auc"] for week in result["reports"]["weeks"].values()]
    assert areas == pytest.approx(
        [*[np.mean([each.errors.auc for each in known.findings.values()])] * 3, 0.5], abs=0.06
    )


def test_disagreements_are_listed_in_both_directions_and_a_study_counts_once(random, tmp_path):
    log = films(random, 6)[0]
    calls = np.full_like(log.calls, ABSENT)
    calls[:, 0] = [ABSENT, PRESENT, PRESENT, ABSENT, INDETERMINATE, ABSENT]
    log = replace(log, calls=calls, fates=np.zeros(6, np.int8), accessions=np.array([*"AABCDE"], object))
    truth = np.zeros_like(calls)
    truth[:, 0] = [1, 1, 0, 1, 1, 0]
    studies = signed_studies(tmp_path, log, truth)
    assert [(row.accession_number, row.finding, row.disagreement) for row in studies.disagreements()] == [
        ("C", "pneumothorax", "reported, and called absent"),
        ("D", "pneumothorax", "reported, and left open without a suggestion"),
        ("B", "pneumothorax", "called present, and not reported"),
    ]
    counts = {
        "cases": 3,
        "stated": 1,
        "suggested": 0,
        "left_open": 1,
        "denied": 1,
        "not_assessed": 0,
        "false_alarms": 1,
    }
    assert studies.overall(None)["critical"] == counts


def test_reports_that_cannot_be_joined_say_why(random, tmp_path):
    log, truth = films(random, 20)
    with pytest.raises(FirstreadError, match="--column accession_number=THEIRS"):
        signed_studies(tmp_path, log, truth, ("Order", "Report"))
    signed_studies(tmp_path, log, truth)
    for accession, cause in (("other", "leading zeros"), ("", "The readings have no accession numbers")):
        unmatched = replace(log, accessions=np.full(len(log), accession, object))
        with pytest.raises(FirstreadError, match=cause):
            SignedStudies.join(unmatched, tmp_path / "reports.csv", Lexicon.load(), {}, "utf-8")
