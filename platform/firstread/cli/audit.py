"""`firstread audit`: a sample of labels for a radiologist to correct, and the score of the corrected sheet."""

import json
from typing import Annotated

import typer

from firstread.cli.label import ColumnOption, EncodingOption, LexiconOption, NoHeaderOption, WorkersOption
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.progress import progress_bar, say
from firstread.core.tables import parse_columns, write_csv
from firstread.lexicon import Lexicon
from firstread.reports import Labeller
from firstread.reports.audit.score import score_sheet
from firstread.reports.audit.sheet import SHEET_HEADER, UNMATCHED_HEADER, sheet_rows, survey
from firstread.reports.sources import read_reports


def audit(
    reports: Annotated[
        str, typer.Argument(help="The reports, in any form that `label` takes. With --score, the corrected sheet.")
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder for sheet.csv and unmatched.csv.")] = "audit",
    size: Annotated[int, typer.Option(min=1, help="How many reports to sample.")] = 100,
    seed: Annotated[int, typer.Option(help="The seed for drawing the sample.")] = 0,
    score: Annotated[bool, typer.Option("--score", help="Score a corrected sheet, and print the result.")] = False,
    lexicon: LexiconOption = None,
    column: ColumnOption = None,
    encoding: EncodingOption = "utf-8",
    no_header: NoHeaderOption = False,
    workers: WorkersOption = None,
) -> None:
    """Write a sample of labels for a radiologist to correct, or score the corrected sheet."""
    terms = Lexicon.load(lexicon)
    if score:
        print(json.dumps(score_sheet(reports, terms, encoding).to_dict(), indent=2))
        return
    storage.require_writable(out)
    sheet, unmatched = storage.join(out, "sheet.csv"), storage.join(out, "unmatched.csv")
    for path in (sheet, unmatched):
        if storage.exists(path):
            raise FirstreadError(
                f"{path} exists, and may hold corrections. Score a sheet with --score, or change --out."
            )
    labeller = Labeller(terms)
    stream = read_reports(reports, columns=parse_columns(column), encoding=encoding, header=not no_header)
    with progress_bar("Labelling", None, "reports") as bar:
        bar.iterable = stream
        found = survey(bar, labeller, size, seed, workers)
    if not found.reports:
        raise FirstreadError(f"{reports} has no reports.")
    sample = found.sample(size)
    write_csv(unmatched, UNMATCHED_HEADER, found.unmatched())
    write_csv(sheet, SHEET_HEADER, sheet_rows(sample, labeller))
    say(f"Wrote {len(sample):,} of {found.reports:,} reports to {sheet}, and unmatched phrases to {unmatched}.")
    say("Both hold report text. In the sheet, put an x under 'checked' in each row that you have read.")
    say("Where a label is wrong, fill in correct_status (present, absent, uncertain or none) or correct_modifiers.")
    say(f"Under 'missed', name any finding that the labeller left out. Then run: firstread audit --score {sheet}")
