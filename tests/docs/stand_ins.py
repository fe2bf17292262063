"""Phantoms and the tests' small model, under each name that the manual gives to data, a run or a model."""

import os
import shutil
import tarfile

import yaml
from tests.datasets.archive import save, write_table
from tests.docs.manual import DOCS, ROOT, blocks

from firstread.core.tables import Table
from firstread.datasets.phantom_export import write_phantom_export
from firstread.datasets.phantoms import write_phantoms

PATIENTS = 40
RUNS = ("runs/demo", "runs/first", "BUCKET/runs/first", "runs/march", "runs/april")
EXPORTS = ("export", "BUCKET/export")
TABLES = (".", "DATA/openi", "DATA/nih", "DATA/nih_more")


def linked(source, target):
    """Hard links cost nothing, and firstread replaces a file rather than write into it."""
    shutil.copytree(
        source, target, copy_function=os.link, ignore=shutil.ignore_patterns("phantoms"), dirs_exist_ok=True
    )


def example(page, language, place=0):
    return blocks(DOCS / page, language)[place][1]


def write_archive(folder):
    write_phantom_export(folder / "export", PATIENTS, 0)
    write_phantoms(folder / "tables", PATIENTS, 0, val_fraction=0.3)


def furnish(folder, archive, run):
    for source, names in ((archive / "tables", TABLES), (archive / "export", EXPORTS), (run, RUNS)):
        for name in names:
            linked(source, folder / name)
    shutil.copy(DOCS / "normal-template.txt", folder)
    shutil.copy(archive / "export/reports.csv", folder / "more-reports.csv")
    save(folder / "findings.yaml", example("reference/new-findings.md", "yaml", 1))
    # A file goes before the shipped spec of its name. Each keeps its space, and gets a single run.
    for spec in (ROOT / "tune").glob("*.yaml"):
        fields = yaml.safe_load(spec.read_text())
        one_run = {"search": "optuna", "trials": 1, "seeds": 1, "set": {"pretrain.epochs": 1}}
        save(folder / spec.stem, yaml.safe_dump(fields | one_run))


def download(file, archive):
    """Open-i's two files: its images in no folder, and its reports in one."""
    made = file.parent / ".made"
    with tarfile.open(file, "w:gz") as packed:
        for row in Table(archive / "tables/pairs.csv"):
            if file.name == "NLMCXR_png.tgz":
                packed.add(archive / "tables" / row["image"], f"{row['study_id']}.png")
                continue
            assert file.name == "NLMCXR_reports.tgz"
            sections = (line.split(": ", 1) for line in row["report"].splitlines())
            texts = "".join(f'<AbstractText Label="{name}">{text}</AbstractText>' for name, text in sections)
            xml = f'<eCitation><uId id="{row["study_id"]}"/>{texts}<parentImage id="{row["study_id"]}"/></eCitation>'
            packed.add(save(made, xml), f"ecgen-radiology/{row['study_id']}.xml")


def tick_every_row(sheet):
    """What the manual leaves to a radiologist."""
    write_table(sheet, [row.cells | {"checked": "x"} for row in Table(sheet)])
