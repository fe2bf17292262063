import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from tests.cluster.servers import s3_server
from tests.datasets.archive import film, left_out, pair, save, write_table
from tests.images.files import dicom, dicom_file, picture_file

from firstread.core.errors import FirstreadError
from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.datasets.splits import SPLITS
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.prepare import prepared
from firstread.pipeline.provenance import inputs_fingerprint
from firstread.reports import Labeller
from firstread.reports.audit.sheet import SHEET_HEADER, sheet_rows
from firstread.reports.sources import Report
from firstread.settings.data import DataSettings


class Backwards(LocalExecutor):
    def map_tables(self, work, tables, **options):
        self.tasks = len(tables)
        return map(work, tables[::-1])


class Stopped(LocalExecutor):
    def map_tables(self, work, tables, **options):
        yield work(tables[0])
        raise KeyboardInterrupt


@pytest.fixture
def rows(tmp_path):
    return [pair(tmp_path, seed) for seed in range(30)]


@pytest.fixture
def run(tmp_path):
    def run(rows, executor=None, out="shards", **settings):
        table = write_table(tmp_path / "pairs.csv", rows)
        shards = prepared(table, tmp_path / out, DataSettings(image_size=64, **settings), executor or Backwards())
        assert shards == Shards.open(tmp_path / out)
        return shards

    return run


def by_study(shards):
    studies = [study for split in SPLITS for study in shards.rows(split)["study_id"].to_pylist()]
    return dict(zip(studies, [report for split in SPLITS for report in shards.reports(split)], strict=True))


def test_rows_reports_and_pixels_stay_together_and_patients_apart(rows, run, tmp_path):
    for seed, row in enumerate(rows):
        row |= {"patient_id": f"0{seed // 3}", "seed": seed} | ({"report": "Right pneumothorax."} if seed % 2 else {})
    shards, patients = run(rows), []
    for split in SPLITS:
        seeds = [int(seed) for seed in shards.rows(split)["seed"].to_pylist()]
        assert seeds == sorted(seeds)
        assert [report.labels["pneumothorax"] == "present" for report in shards.reports(split)] == [
            s % 2 for s in seeds
        ]
        pixels, order = pickle.loads(pickle.dumps(shards.pixels(split))), [2, 0, 2, 1]
        assert len(pixels) == shards.count(split) == len(seeds)
        assert np.array_equal(pixels[order], [film(seeds[place]) for place in order])
        patients += set(shards.rows(split)["patient_id"].to_pylist())
    assert sorted(patients) == [f"0{number}" for number in range(10)]
    assert sum(shards.summary.cases["pneumothorax"].values()) == 15
    stored = pq.read_table(tmp_path / "shards/parts").to_pydict()
    assert dict(zip(stored["row"], stored["pixels"], strict=True))[7] == film(5).tobytes()


def test_every_row_is_used_or_listed_with_its_reason(rows, run, tmp_path):
    save(tmp_path / "cut.png", picture_file(film(40))[:500])
    save(tmp_path / "side.dcm", dicom_file(dicom(film(41), ViewPosition="LL")))
    unusable = [
        ("missing image", rows[0] | {"image": "lost.png"}),
        ("duplicate row", rows[1]),
        ("refused image", rows[2] | {"image": "cut.png"}),
        ("lateral by tag", rows[3] | {"image": "side.dcm", "view": "PA"}),
        ("lateral by tag", pair(tmp_path, 42, view="Lateral")),
        ("oblique or decubitus by tag", pair(tmp_path, 43, view="LAO")),
        ("no patient id", pair(tmp_path, 44, patient_id="")),
        ("unlabelled", pair(tmp_path, 45, report="")),
        ("identical image", pair(tmp_path, 46, film(4))),
        ("a negative by pixels", pair(tmp_path, 47, 255 - film(47))),
    ]
    summary = run(rows + [row for _, row in unusable]).summary
    assert left_out(tmp_path / "shards") == {number: reason for number, (reason, _) in enumerate(unusable, 32)}
    assert (summary.rows, sum(summary.images.values()), sum(summary.left_out.values())) == (40, 30, 10)
    assert "Laterals were not filtered" in summary.notes[0]


def test_a_lateral_with_a_wrong_or_no_tag_is_left_out_by_an_own_or_borrowed_check(rows, run, tmp_path):
    laterals = [pair(tmp_path, 50 + seed, (255 - film(seed).T).copy(), view="LL") for seed in range(30)]
    laterals[0]["view"] = "PA"
    assert not run(rows + laterals, out="run/model").summary.notes
    assert left_out(tmp_path / "run/model")[32] == "lateral by pixels"
    summary = run(rows + [row | {"view": ""} for row in laterals], view_check=str(tmp_path / "run")).summary
    assert (summary.left_out, summary.notes) == ({"lateral by pixels": 30}, [])
    with pytest.raises(FirstreadError, match="not a model folder"):
        run(rows, view_check=str(tmp_path / "images"))


@pytest.mark.parametrize("leaked", ["patient", "path", "pixels"])
def test_stated_splits_are_obeyed_and_a_leak_between_them_is_an_error(rows, run, tmp_path, leaked):
    for seed, row in enumerate(rows):
        row["split"] = ("Test", "validation", "train")[min(seed // 4, 2)]
    assert run(rows).summary.images == {"train": 22, "val": 4, "test": 4}
    save(tmp_path / "copy.tiff", picture_file(film(0), "TIFF"))
    twin = {"patient": {"patient_id": "000"}, "path": {"image": "images/0.png"}, "pixels": {"image": "copy.tiff"}}
    with pytest.raises(FirstreadError, match=r"two splits: row 2 \(test\) and row 32 \(train\)"):
        run([*rows, pair(tmp_path, 30, split="train") | twin[leaked]])


def test_a_split_with_nothing_usable_is_an_error(rows, run):
    with pytest.raises(FirstreadError, match="No usable image is left for train or val or test"):
        run([row | {"report": ""} for row in rows])


def test_corrections_override_the_labeller(rows, run, tmp_path):
    rows[4]["report"] = ""
    corrections = save(
        tmp_path / "corrections.csv",
        "study_id,finding,status,laterality\ns0,Effusion,absent,\ns1,pleural_effusion,present,\n"
        "s2,pleural_effusion,present,Right\ns3,pleural_abnormality,0,\ns4,nodule,uncertain,\nlost,mass,1,\n",
    )
    shards = run(rows, corrections=str(corrections))
    reports = by_study(shards)
    present = {study: [m.ffl for m in reports[study].findings if m.status == "present"] for study in reports}
    assert present["s0"] == present["s3"] == []
    assert "pleural_abnormality" not in reports["s0"].labels
    assert present["s1"] == present["s9"] == ["anatomical_finding|yes|pleural_effusion|left|small"]
    assert present["s2"] == ["anatomical_finding|yes|pleural_effusion|right"]
    assert (reports["s4"].labels["nodule"], reports["s4"].complete) == ("uncertain", False)
    assert "see their rows 7" in shards.summary.notes[0]

    save(corrections, "image,Cardiomegaly,Pneumothorax\nimages/5.png,1,\n")
    labels = by_study(run(rows, corrections=str(corrections)))["s5"].labels
    assert (labels["cardiomegaly"], labels["pneumothorax"]) == ("present", "absent")
    with pytest.raises(FirstreadError, match=r"row 2.*not in the lexicon"):
        run(rows, corrections=str(save(corrections, "study_id,finding,status\ns0,big_thing,1\n")))


def test_a_corrected_audit_sheet_serves_as_corrections(rows, run, tmp_path):
    sample = [("any", Report({"study_id": row["study_id"]}, row["report"])) for row in rows[:4]]
    sheet = [dict(zip(SHEET_HEADER, cells, strict=True)) for cells in sheet_rows(sample, Labeller())]
    edits = [{"correct_status": "none"}, {"correct_modifiers": "right, large"}, {"missed": "Lung nodule"}, {}]
    for row, edit in zip([row for row in sheet if row["finding"] == "pleural_effusion"], edits, strict=True):
        row |= edit
    reports = by_study(run(rows, corrections=write_table(tmp_path / "sheet.csv", sheet)))
    present = [[m.ffl.split("|", 2)[2] for m in reports[f"s{n}"].findings if m.status == "present"] for n in range(4)]
    ours = "pleural_effusion|left|small"
    assert present == [[], ["pleural_effusion|right|large"], [ours, "nodule"], [ours]]


def test_radgraph_takes_the_place_of_the_labeller_where_it_has_the_study(rows, run, tmp_path):
    entity = {"tokens": "pneumothorax", "label": "OBS-U", "start_ix": 0, "end_ix": 0}
    graph = save(
        tmp_path / "graph.json", json.dumps({"p1/s3.txt": {"text": "pneumothorax .", "entities": {"1": entity}}})
    )
    reports = by_study(shards := run(rows, radgraph=str(graph)))
    assert shards.summary.overrides == ["RadGraph's annotations"]
    assert [reports[study].labels["pneumothorax"] for study in ("s3", "s4")] == ["uncertain", "absent"]


def test_a_stopped_job_keeps_its_parts_and_a_changed_one_leaves_none_behind(rows, run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(rows, Stopped())
    with pytest.raises(FirstreadError, match="no finished shards"):
        Shards.open(tmp_path / "shards")
    executor = Backwards()
    resumed, unbroken = run(rows, executor), run(rows, out="other")
    assert executor.tasks == 3
    assert np.array_equal(resumed.pixels("train")[:], unbroken.pixels("train")[:])
    run(rows[:10])
    assert pq.read_table(tmp_path / "shards/parts").num_rows == 10


def test_the_fingerprint_follows_every_input(rows, run, tmp_path):
    table, terms = str(tmp_path / "pairs.csv"), save(tmp_path / "terms.yaml", "findings: {mass: {terms: [lump]}}")
    settings = DataSettings(image_size=64, lexicon=str(terms))
    seen = [run(rows, lexicon=str(terms)).inputs]
    assert seen == [inputs_fingerprint(read_studies(table, settings, Lexicon.load()), settings)]
    for change in (
        lambda: write_table(table, [rows[0] | {"report": "Clear lungs."}, *rows[1:]]),
        lambda: save(tmp_path / "images/3.png", picture_file(film(99))),
        lambda: (tmp_path / "images/4.png").unlink(),
        lambda: save(terms, "findings: {mass: {terms: [blob]}}"),
    ):
        change()
        seen.append(inputs_fingerprint(read_studies(table, settings, Lexicon.load()), settings))
    assert len(set(seen)) == 5


def test_phantom_shards_are_marked_and_of_a_known_format(tmp_path):
    settings = DataSettings(phantom_patients=6, image_size=32)
    prepared(None, tmp_path, settings, LocalExecutor())
    shards = Shards.open(tmp_path)
    assert (shards.summary.synthetic, shards.summary.left_out) == (True, {})
    assert shards.inputs == inputs_fingerprint(None, settings)
    assert "nodule" in shards.lexicon().findings
    save(tmp_path / "shards.json", '{"format": 99}')
    with pytest.raises(FirstreadError, match="format 99"):
        Shards.open(tmp_path)


_ON_S3 = """
import sys
from firstread.datasets.shards import Shards
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.prepare import prepared
from firstread.settings.data import DataSettings
prepared(sys.argv[1] + "/pairs.csv", sys.argv[1] + "-shards", DataSettings(image_size=64), LocalExecutor())
sys.stdout.buffer.write(Shards.open(sys.argv[1] + "-shards").pixels("train")[[5, 0, 3]].tobytes())
"""


def test_an_archive_in_s3_gives_the_same_pixels(rows, run, tmp_path):
    local = run([*rows[:12], rows[12] | {"image": "lost.png"}])
    with s3_server() as s3:
        command = [sys.executable, "-c", _ON_S3, s3.upload(tmp_path, "films")]
        done = subprocess.run(command, env=os.environ | s3.environment, capture_output=True, check=False)
    assert done.stdout == local.pixels("train")[[5, 0, 3]].tobytes(), done.stderr.decode()
    assert b"1 missing image" in done.stderr
