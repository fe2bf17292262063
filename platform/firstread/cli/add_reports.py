"""`firstread add-reports`: a copy of a model, with more reports in its pattern database."""

from typing import Annotated

import typer

from firstread.cli.label import ColumnOption, EncodingOption, NoHeaderOption


def add_reports(
    model: Annotated[str, typer.Argument(help="A model folder from `firstread run`.")],
    reports: Annotated[str, typer.Argument(help="A table with a report column, a .txt file, or a folder of them.")],
    out: Annotated[str, typer.Option(help="A new folder for the copy.")],
    column: ColumnOption = None,
    encoding: EncodingOption = "utf-8",
    no_header: NoHeaderOption = False,
) -> None:
    """Copy a model, and let the copy's drafts use the wording of more reports.

    No images are needed. The weights, thresholds and labels stay as they are.
    """
    from firstread.cluster.executor import RayExecutor
    from firstread.core import storage
    from firstread.core.locks import locked
    from firstread.core.tables import parse_columns
    from firstread.pipeline.extend import extend_model
    from firstread.reports.sources import read_reports
    from firstread.settings.cluster import ClusterSettings

    storage.require_writable(storage.parent(out))
    stream = read_reports(reports, columns=parse_columns(column), encoding=encoding, header=not no_header)
    with locked(out), RayExecutor(ClusterSettings()) as executor:
        extend_model(model, stream, out, executor)
