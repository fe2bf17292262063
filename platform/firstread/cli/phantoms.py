"""`firstread phantoms`: a made-up PACS export to practise on."""

from typing import Annotated

from typer import Option


def phantoms(
    out: Annotated[str, Option(metavar="DIR", help="A new or empty folder.")],
    patients: Annotated[int, Option(metavar="N", min=1, max=100_000, help="How many patients have reports.")] = 800,
    seed: Annotated[int, Option(metavar="N", min=0, max=9999, help="Each seed gives a different set of patients.")] = 0,
) -> None:
    """Write a made-up PACS export to practise on: synthetic DICOM films, their reports, and true labels and boxes."""
    from firstread.datasets.phantom_export import UNREPORTED, write_phantom_export

    studies = write_phantom_export(out, patients, seed)
    print(f"Wrote {studies:,} studies of {patients:,} phantom patients to {out}, and {UNREPORTED} more with no report.")
