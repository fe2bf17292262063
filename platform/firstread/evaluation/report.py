"""report.html: a metrics.json as one page."""

from datetime import UTC, datetime
from typing import Any

from firstread.core.storage import Location
from firstread.evaluation import overview
from firstread.evaluation.drafts import SYSTEMS
from firstread.evaluation.files import LEFT_OUT
from firstread.evaluation.pages import write_page
from firstread.evaluation.subgroups import MIN_PATIENTS
from firstread.images.changes import CHANGES


def write_report(location: Location, metrics: dict[str, Any]) -> None:
    write_page(
        location,
        "report.html",
        metrics=metrics,
        split=metrics["split"],
        sites=overview.sites_of(metrics),
        # Only the page is dated, so that the same scores give the same metrics.json.
        now=datetime.now(UTC),
        overview=overview,
        systems=SYSTEMS,
        changes=CHANGES,
        min_patients=MIN_PATIENTS,
        left_out_file=LEFT_OUT,
    )
