"""`firstread label`: reports to labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain
from typing import Annotated, Any

import typer

from firstread.cli.outputs import claim_file, opened
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import progress_bar, say
from firstread.core.tables import parse_columns, write_csv_rows
from firstread.lexicon import Lexicon
from firstread.reports import Labeller
from firstread.reports.output import Formatter, Line
from firstread.reports.parallel import map_in_order
from firstread.reports.radgraph import read_radgraph
from firstread.reports.schemes import Scheme
from firstread.reports.sources import read_reports

LexiconOption = Annotated[str | None, typer.Option(metavar="FILE", help="A YAML file of your own terms and findings.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=THEIRS",
        help="Name your table's header for `report` or `study_id`. Repeat report=HEADER to join columns.",
    ),
]
EncodingOption = Annotated[str, typer.Option(metavar="NAME", help="The text encoding of the input.")]
NoHeaderOption = Annotated[
    bool, typer.Option("--no-header", help="The table has no header, so its first row is a report too.")
]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, help="How many processes to use.", show_default="one for each core")
]

_EARLIER_LABELS = rb'{"(study_id|row)":.*,"status":.*"labels":|(study_id|row),status,complete,|Reports,No Finding,'


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


def label(
    reports: Annotated[str, typer.Argument(help="A table of reports (CSV, Excel, JSON), a .txt file, or a folder.")],
    scheme: Annotated[Scheme | None, typer.Option(help="Give the labels as this public data set's columns.")] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="The file to write. Default: standard output.")
    ] = None,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            help="The output format. In CSV, 1 is present, 0 absent, -1 uncertain and a blank not mentioned.",
            show_default="csv if --out ends in .csv, else jsonl",
        ),
    ] = None,
    two_classes: Annotated[
        bool,
        typer.Option(
            "--two-classes",
            help="Turn each uncertain label into present or absent, according to how strongly it is hedged.",
        ),
    ] = False,
    lexicon: LexiconOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = "utf-8",
    no_header: NoHeaderOption = False,
    radgraph: Annotated[
        bool, typer.Option("--radgraph", help="Read REPORTS as RadGraph's JSON output, and use its annotations.")
    ] = False,
    workers: WorkersOption = None,
) -> None:
    """Turn reports into structured labels, and print one line for each report in the order of the input."""
    if out and any(given and storage.absolute(out) == storage.absolute(given) for given in (reports, lexicon)):
        raise FirstreadError(f"--out would overwrite the input {out}.")
    claim_file(out, _EARLIER_LABELS)
    as_csv = form is Format.CSV if form else (out or "").lower().endswith(".csv")
    labeller = Labeller(Lexicon.load(lexicon))
    formatter = Formatter(labeller, scheme, as_csv, two_classes)
    if radgraph:
        pairs = list(read_radgraph(reports, labeller))
        key = next(iter(pairs[0][0].key)) if pairs else "study_id"
        lines = (formatter.format(*pair) for pair in pairs)
    else:
        stream = read_reports(reports, columns=parse_columns(column), encoding=encoding, header=not no_header)
        first = next(stream, None)
        key = next(iter(first.key)) if first else "study_id"
        lines = map_in_order(formatter, chain([first] if first else [], stream), workers)  # type: ignore[assignment]
    counts: Counter[bool] = Counter()
    with opened(out) as file:
        counted: Iterator[Any] = _counted(lines, counts)
        if as_csv:
            write_csv_rows(file, formatter.header(key), counted)
        else:
            file.writelines(line + "\n" for line in counted)
    if counts[False] or out:
        say(f"Labelled {counts[True]:,} of {counts.total():,} reports; {counts[False]:,} had nothing to read.")


def _counted(lines: Iterable[tuple[bool, Line]], counts: Counter[bool]) -> Iterator[Line]:
    with progress_bar("Labelling", None, "reports") as bar:
        for labelled, line in lines:
            counts[labelled] += 1
            bar.update()
            yield line
