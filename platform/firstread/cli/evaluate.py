"""`firstread evaluate`: a model's scores against labels, boxes, masks or reports."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Exit, Option

from firstread.cli.label import EncodingOption
from firstread.cli.outputs import claim_folder
from firstread.cli.predict import AllowChildrenOption
from firstread.cli.run_options import Column, Images
from firstread.core import storage
from firstread.core.errors import FirstreadError


class Split(StrEnum):
    TEST = "test"
    VAL = "val"
    TRAIN = "train"
    ALL = "all"


def evaluate(
    model: Annotated[str, Argument(help="A model folder.")],
    tables: Annotated[
        list[str],
        Argument(
            metavar="TABLE", help="Tables of images with labels, boxes, masks or reports, or a run's shards folder."
        ),
    ],
    out: Annotated[
        str, Option(metavar="DIR", help="The folder for metrics.json, report.html and the files of patient data.")
    ],
    split: Annotated[
        Split, Option(help="The rows to score. Without a `split` column, every row counts as test.")
    ] = Split.TEST,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also score each group of this column, such as sex. May be repeated."),
    ] = None,
    describe: Annotated[
        str | None, Option(metavar="FILE", help="A YAML file that describes more findings to score.")
    ] = None,
    finding: Annotated[
        str | None,
        Option(metavar="NAME", help="The finding that the masks show, if the table has no `finding` column."),
    ] = None,
    model_thresholds: Annotated[
        bool,
        Option(
            "--model-thresholds",
            help="Show only the model's own thresholds, and none refitted to the table's validation rows.",
        ),
    ] = False,
    column: Column = None,
    encoding: EncodingOption = "utf-8",
    images: Images = None,
    allow_children: AllowChildrenOption = False,
) -> None:
    """Score a model against labels, boxes, masks or reports.

    The exit status is 1 if any image was missing or refused.
    """
    from firstread.core.locks import locked
    from firstread.core.tables import parse_columns
    from firstread.evaluation import files
    from firstread.inference.folder import read_manifest
    from firstread.lexicon.descriptions import load_descriptions

    # Mistakes in the call are found before torch is imported.
    read_manifest(model)
    if missing := [table for table in tables if not storage.exists(table)]:
        raise FirstreadError(f"There is no table at {missing[0]}.")
    claim_folder(out, "evaluate", files.PREDICTIONS, files.METRICS, files.REPORT)
    described, columns = load_descriptions(describe) if describe else {}, parse_columns(column)

    from firstread.evaluation.evaluate import Options, evaluate_table
    from firstread.evaluation.summary import any_refused, summary_lines

    options = Options(
        split.value, by or (), described, finding, model_thresholds, columns, encoding, images, allow_children
    )
    with locked(out):
        metrics = evaluate_table(model, tables, out, options)
    listed = f" {files.LEFT_OUT} lists what was left out." if metrics["left_out"] else ""
    print(*summary_lines(metrics), f"Wrote {files.METRICS} and {files.REPORT} in {out}.{listed}", sep="\n")
    raise Exit(int(any_refused(metrics)))
