"""Reads results back as another system would."""

import shutil
import subprocess

import highdicom
import pytest

from firstread.core.records import Call


def findings_in(report):
    """Each finding's call, probability and point, by its name."""
    content = highdicom.sr.Comprehensive3DSR.from_dataset(report).content
    located = {group.tracking_identifier: group for group in content.get_planar_roi_measurement_groups()}
    groups = located | {group.tracking_identifier: group for group in content.get_image_measurement_groups()}
    groups.pop("whole study")
    return {
        name: (
            group.get_qualitative_evaluations()[0].value.meaning,
            group.get_measurements()[0].value,
            tuple(group.roi.value[0] - 0.5) if name in located else None,
        )
        for name, group in groups.items()
    }


def findings_of(record):
    """The same, from a record as JSON."""
    meanings = {Call.PRESENT: "Present", Call.ABSENT: "Absent", Call.INDETERMINATE: "Undetermined"}
    suggested = {each["finding"] for each in record.get("suggestions", ())}
    return {
        name: (
            meanings[score["call"]],
            pytest.approx(score["probability"], abs=0.01),
            tuple(score["peak"]) if score["call"] == Call.PRESENT or name in suggested else None,
        )
        for name, score in record["findings"].items()
        if score["call"] in meanings
    }


def texts_in(report):
    return [
        (item.ConceptNameCodeSequence[0].CodeValue, item.TextValue)
        for item in report.ContentSequence[-1].ContentSequence
    ]


def need(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"{', '.join(missing)} is not installed")


def assert_conforms(path):
    """By dicom3tools' validator, and for a report also by DCMTK's reader."""
    need("dciodvfy", "dsrdump")
    checked = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace").stderr
    assert [line for line in checked.splitlines() if line.startswith("Error")] == []
    assert "SCImage" in checked or "Comprehensive3DSR" in checked
    if "Comprehensive3DSR" in checked:
        dumped = subprocess.run(["dsrdump", path], capture_output=True, text=True, errors="replace", check=True)
        assert "UNVERIFIED" in dumped.stdout and "E:" not in dumped.stderr
