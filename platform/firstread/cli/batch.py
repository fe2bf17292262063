"""`firstread batch`: a whole archive, read or labelled on Ray Data, into Parquet."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from firstread.cli.label import ColumnOption, EncodingOption, LexiconOption, NoHeaderOption
from firstread.cli.predict import AllowChildrenOption, ByStudyOption, TemplateOption, image_paths
from firstread.cli.run_options import Address, Column, overrides_from
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables import parse_columns
from firstread.reports.schemes import Scheme

if TYPE_CHECKING:
    from firstread.cluster.executor import RayExecutor

Out = Annotated[
    str, Option(metavar="DIR", help="The folder for the Parquet files. Files that are already finished are kept.")
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a `cluster.` setting. May be repeated.")
]

_IMAGES_PER_PART, _REPORTS_PER_PART = 256, 2048

batch = typer.Typer(
    help="Read or label a whole archive on Ray, and write Parquet. A second call resumes.", no_args_is_help=True
)


@batch.command()
def predict(
    model: Annotated[str, Argument(help="A model folder.")],
    images: Annotated[str, Argument(help="A folder of images, a table of them, or a DICOMweb URL.")],
    out: Out,
    describe: Annotated[
        str | None, Option(metavar="FILE", help="A YAML file that describes more findings to look for.")
    ] = None,
    template: TemplateOption = None,
    allow_children: AllowChildrenOption = False,
    by_study: ByStudyOption = False,
    index: Annotated[bool, Option("--index", help="Also build the index that `firstread similar` searches.")] = False,
    column: Column = None,
    encoding: EncodingOption = "utf-8",
    address: Address = None,
    changes: Changes = None,
) -> None:
    """Read an archive of images, and write one row of results for each image or study.

    The exit status is 1 if any was refused.
    """
    from firstread.core.dicomweb import DicomWeb, is_url
    from firstread.export.parquet import READING_FORMAT
    from firstread.inference.folder import read_manifest
    from firstread.inference.models import template_for
    from firstread.inference.reference import keep_reference
    from firstread.lexicon.descriptions import load_descriptions
    from firstread.pipeline.archive import ReadImages
    from firstread.pipeline.archive_rows import folder_rows, server_rows, table_rows
    from firstread.pipeline.batch import BatchJob
    from firstread.pipeline.similar_index import index_results

    server = DicomWeb(images) if is_url(images) else None
    model, images = storage.absolute(model), server.root if server else storage.absolute(images)
    described = load_descriptions(describe) if describe else {}
    manifest = read_manifest(model)
    if index and manifest.kind != "reader":
        raise FirstreadError(f"--index needs a model from `firstread run`; this is a fine-tuned {manifest.kind}.")
    work = ReadImages(model, manifest.id, described, template_for(model, template), allow_children, server, index)
    if server:
        rows = server_rows(server, by_study)
    elif storage.is_folder(images):
        rows = folder_rows(list(image_paths([images])), by_study)
    else:
        rows = table_rows(images, parse_columns(column), encoding, by_study)
    unit = "studies" if by_study else "images"
    # Another query is another archive: its parts would replace the first one's.
    archive = f"{images} {storage.fingerprint(server.query)}" if server else images
    identity = {"archive": archive, "model": work.model_id, "set of descriptions": storage.fingerprint(work.describe)}
    # A part made under other options would not match the rest.
    version = (READING_FORMAT, work.template, allow_children, index)
    choices = {"choice of --by-study": by_study, "choice of --index": index}
    job = BatchJob(work, identity | choices, _IMAGES_PER_PART, unit, version, holds_model=True)
    with _executor(address, changes, out, [model] if server else [model, images]) as executor:
        counts = job.run(rows, out, executor)
    keep_reference(model, work.model_id, out)
    print(f"Read {counts['ok']:,} of {counts.total():,} {unit} into {out}; {counts['refused']:,} were refused.")
    if index:
        print(f"Indexed {index_results(out, work.model_id):,} films for `firstread similar`.")
    raise typer.Exit(int(counts["refused"] > 0))


@batch.command()
def label(
    reports: Annotated[str, Argument(help="A table with a report column, or a folder of .txt files.")],
    out: Out,
    scheme: Annotated[Scheme | None, Option(help="Give the labels as this public data set's columns.")] = None,
    lexicon: LexiconOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = "utf-8",
    no_header: NoHeaderOption = False,
    address: Address = None,
    changes: Changes = None,
) -> None:
    """Label an archive of reports, and write one row for each report."""
    from firstread.lexicon import Lexicon
    from firstread.pipeline.archive import LabelReports
    from firstread.pipeline.batch import BatchJob
    from firstread.reports import Labeller, rules_fingerprint
    from firstread.reports.sources import read_reports

    work = LabelReports(Labeller(Lexicon.load(lexicon)), scheme)
    stream = read_reports(reports, columns=parse_columns(column), encoding=encoding, header=not no_header)
    rows = (report.key | {"report": report.text} for report in stream)
    identity = {"archive": storage.absolute(reports), "scheme": scheme}
    version = storage.fingerprint(work.labeller.lexicon.to_dict(), rules_fingerprint())
    with _executor(address, changes, out, []) as executor:
        counts = BatchJob(work, identity, _REPORTS_PER_PART, "reports", version).run(rows, out, executor)
    print(f"Labelled {counts['ok']:,} of {counts.total():,} reports into {out}.")


def _executor(address: str | None, changes: list[str] | None, out: str, reads: list[str]) -> "RayExecutor":
    from firstread.cluster.executor import RayExecutor
    from firstread.settings import resolve_settings

    overrides = overrides_from(changes, address, None)
    if others := [key for key in overrides if not key.startswith("cluster.")]:
        raise FirstreadError(f"{others[0]} has no effect here: a batch takes only `cluster.` settings.")
    return RayExecutor(resolve_settings(None, overrides).cluster, out=out, reads=reads)
