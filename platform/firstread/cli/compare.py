"""`firstread compare`: whether a new model is better than an old one, on the same patients."""

from typing import Annotated

from typer import Argument, Option

from firstread.cli.label import EncodingOption
from firstread.cli.outputs import claim_folder
from firstread.cli.predict import AllowChildrenOption
from firstread.cli.run_options import Column, Images
from firstread.core import storage
from firstread.core.errors import FirstreadError


def compare(
    old: Annotated[str, Argument(help="The folder of the model that you use now.")],
    new: Annotated[str, Argument(help="The folder of the model that might replace it.")],
    tables: Annotated[
        list[str], Argument(metavar="TABLE", help="Tables of images with labels, boxes, masks or reports.")
    ],
    out: Annotated[
        str, Option(metavar="DIR", help="The folder for comparison.json, report.html and the files of patient data.")
    ],
    by: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="Also compare within this column's groups, as is done for view, sex and age. May be repeated.",
        ),
    ] = None,
    finding: Annotated[
        str | None,
        Option(metavar="NAME", help="The finding that the masks show, if the table has no `finding` column."),
    ] = None,
    column: Column = None,
    encoding: EncodingOption = "utf-8",
    images: Images = None,
    allow_children: AllowChildrenOption = False,
) -> None:
    """Score two models on the same test patients, and say whether the new one is better."""
    from firstread.core.locks import locked
    from firstread.core.tables import parse_columns
    from firstread.evaluation.comparison.files import COMPARISON, DIFFERENCES
    from firstread.evaluation.files import LEFT_OUT, REPORT
    from firstread.inference.folder import read_manifest

    # Mistakes in the call are found before torch is imported.
    for model in (old, new):
        read_manifest(model)
    if missing := [table for table in tables if not storage.exists(table)]:
        raise FirstreadError(f"There is no table at {missing[0]}.")
    claim_folder(out, "compare", DIFFERENCES, COMPARISON, REPORT)
    columns = parse_columns(column)

    from firstread.evaluation.comparison import wording
    from firstread.evaluation.evaluate import Options
    from firstread.pipeline.compare import compare as compare_models

    options = Options(
        by=by or (),
        finding=finding,
        model_thresholds=True,
        columns=columns,
        encoding=encoding,
        images=images,
        children=allow_children,
    )
    with locked(out):
        comparison = compare_models(old, new, tables, out, options)
    print(*wording.table_lines(comparison), *comparison["notes"], sep="\n")
    for topic, text, _ in wording.remarks(comparison):
        print(f"{topic}: {text}")
    listed = f" {LEFT_OUT} lists what was left out." if comparison["left_out"] else ""
    print(f"Wrote {COMPARISON}, {REPORT} and {DIFFERENCES} in {out}.{listed}")
    print(f"{wording.heading(comparison['verdict'])}. {comparison['summary']}")
