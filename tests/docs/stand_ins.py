"""Phantoms and the tests' small model, under each name that the manual gives to data, a run or a model."""

import os
import shutil
import tarfile

import yaml
from tests.datasets.archive import save, write_table
from tests.docs.manual import DOCS, ROOT, blocks
from tests.images.files import dicom_file
from tests.studies import film as dicom_film

from firstread.core.tables import Table
from firstread.datasets.phantom_export import write_phantom_export
from firstread.datasets.phantoms import write_phantoms
from firstread.images import decode

PATIENTS = 40
RUNS = ("run", "RUN", "runs/demo", "runs/first", "BUCKET/runs/first", "runs/openi", "runs/march", "runs/april")
ARCHIVES = (".", "DATA/openi", "DATA/nih", "DATA/nih_more", "DATA/pneumonia_masks", "BUCKET/archive")


def linked(source, target):
    """Hard links cost nothing, and firstread replaces a file rather than write into it."""
    shutil.copytree(source, target, copy_function=os.link, ignore=shutil.ignore_patterns("phantoms"))


def example(page, language, place=0):
    return blocks(DOCS / page, language)[place][1]


def write_archive(folder):
    write_phantom_export(folder / "export", PATIENTS, 0)
    write_phantoms(folder, PATIENTS, 0, val_fraction=0.3)
    tables = {name: [row.cells for row in Table(folder / f"{name}.csv")] for name in ("pairs", "labels", "masks")}
    write_table(
        folder / "labels.csv", [row | {"sex": "FM"[at % 2], "age": 50} for at, row in enumerate(tables["labels"])]
    )
    unnamed = [{name: cell for name, cell in row.items() if name != "finding"} for row in tables["masks"]]
    write_table(folder / "masks.csv", unnamed)
    for name in ("reports.csv", "more-reports.csv"):
        write_table(folder / name, [{key: row[key] for key in ("study_id", "report")} for row in tables["pairs"]])
    films = sorted((folder / "images").iterdir())[:3]
    for film in films:
        save(folder / "films" / film.name, film.read_bytes())
    orders = [{"accession_number": film.stem} for film in films]
    write_table(folder / "films.csv", [order | {"image": str(film)} for order, film in zip(orders, films, strict=True)])
    write_table(folder / "signed.csv", [order | {"report": "No pneumothorax."} for order in orders])
    save(folder / "film.dcm", dicom_file(dicom_film(1, pixels=decode(films[0]).pixels)))


def furnish(folder, archive, run):
    no_export = shutil.ignore_patterns("export")
    for name in ARCHIVES:
        shutil.copytree(archive, folder / name, copy_function=os.link, dirs_exist_ok=True, ignore=no_export)
    for name in ("export", "BUCKET/export"):
        linked(archive / "export", folder / name)
    for name in RUNS:
        linked(run, folder / name)
    linked(run / "model", folder / "MODEL")
    shutil.copy(ROOT / "docs/normal-template.txt", folder)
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
        for row in Table(archive / "pairs.csv"):
            if file.name == "NLMCXR_png.tgz":
                packed.add(archive / row["image"], f"{row['study_id']}.png")
                continue
            assert file.name == "NLMCXR_reports.tgz"
            sections = (line.split(": ", 1) for line in row["report"].splitlines())
            texts = "".join(f'<AbstractText Label="{name}">{text}</AbstractText>' for name, text in sections)
            xml = f'<eCitation><uId id="{row["study_id"]}"/>{texts}<parentImage id="{row["study_id"]}"/></eCitation>'
            packed.add(save(made, xml), f"ecgen-radiology/{row['study_id']}.xml")


def tick_every_row(sheet):
    """What the manual leaves to a radiologist."""
    write_table(sheet, [row.cells | {"checked": "x"} for row in Table(sheet)])
