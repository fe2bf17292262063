"""`firstread monitor`: drift in a deployed model's films and scores, and its disagreements with signed reports."""

from typing import Annotated

from typer import Argument, Exit, Option

from firstread.cli.label import EncodingOption
from firstread.cli.outputs import claim_folder
from firstread.cli.run_options import Column
from firstread.core import storage
from firstread.core.errors import FirstreadError


def monitor(
    store: Annotated[str, Argument(help="The folder that you gave to `serve --store` or to `batch predict --out`.")],
    out: Annotated[
        str, Option(metavar="DIR", help="The folder for monitor.json, report.html and the list of disagreements.")
    ],
    reports: Annotated[
        str | None, Option(metavar="TABLE", help="A table of signed reports with their accession numbers.")
    ] = None,
    weeks: Annotated[int, Option(min=1, max=5000, help="How many of the latest weeks can raise an alert.")] = 2,
    model: Annotated[
        str | None,
        Option(metavar="DIR", help="The folder of the model to check. Default: the one that read most recently."),
    ] = None,
    column: Column = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Check a model in use for drift, and for disagreements with signed reports.

    The report shows volumes, refusals and drift by week and by device. The exit status is 1 if there is an alert.
    """
    from firstread.core.locks import locked
    from firstread.core.tables import parse_columns
    from firstread.evaluation.files import REPORT
    from firstread.monitoring.files import DISAGREEMENTS, SUMMARY

    if storage.absolute(out) == storage.absolute(store):
        raise FirstreadError(f"{out} holds the readings themselves. Choose another --out.")
    if reports and not storage.exists(reports):
        raise FirstreadError(f"There is no table at {reports}.")
    claim_folder(out, "monitor", SUMMARY, REPORT)

    from firstread.monitoring import wording
    from firstread.pipeline.monitor import monitor as watch

    with locked(out):
        watched = watch(
            store,
            out,
            reports=reports,
            model=model,
            current_weeks=weeks,
            columns=parse_columns(column),
            encoding=encoding,
        )
    total = watched["total"]
    print(f"Model {watched['model']} read {total['read']:,} of {total['films']:,} films", end=" ")
    print(f"from {watched['first_day']} to {watched['last_day']}.")
    print(*(f"{topic}: {text}" for topic, text, _ in wording.remarks(watched)), sep="\n")
    listed = f" {DISAGREEMENTS} lists the disagreements." if reports else ""
    print(f"Wrote {SUMMARY} and {REPORT} in {out}.{listed}", ". ".join(wording.verdict(watched)), sep="\n")
    raise Exit(int(watched["alert"]))
