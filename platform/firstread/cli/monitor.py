"""`firstread monitor`: drift in a deployed model's films and scores, and its disagreements with signed reports."""

from typing import Annotated

from typer import Argument, Exit, Option

from firstread.cli.label import EncodingOption
from firstread.cli.outputs import claim_folder
from firstread.cli.run_options import Column
from firstread.core import storage
from firstread.core.errors import FirstreadError


def monitor(
    store: Annotated[str, Argument(help="The --store of `serve`, or the --out of `batch predict`.")],
    out: Annotated[str, Option(metavar="DIR", help="For monitor.json, report.html and the list of disagreements.")],
    reports: Annotated[str | None, Option(metavar="TABLE", help="Signed reports, with accession numbers.")] = None,
    weeks: Annotated[int, Option(min=1, max=5000, help="Alerts of so many of the latest weeks are current.")] = 2,
    model: Annotated[str | None, Option(metavar="DIR", help="The model to watch, if not the latest one.")] = None,
    column: Column = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Volumes, refusals and drift by week and device, and errors against signed reports. Exits with 1 on an alert."""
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
