"""What an evaluation writes. The files that name patients or show their films say so in their names."""

from firstread.core import storage
from firstread.core.storage import Location

FORMAT = 2
"""Of metrics.json. Scores of an earlier format rest on other calls than `predict` now makes."""
METRICS, REPORT = "metrics.json", "report.html"
GALLERY = "gallery.patient-data.html"
PREDICTIONS = "predictions.patient-data.csv"
LEFT_OUT = "left_out.patient-data.csv"


def scores_are_current(folder: Location) -> bool:
    """Whether the folder has a metrics.json that need not be made again for this release."""
    metrics = storage.join(folder, METRICS)
    return storage.exists(metrics) and storage.read_json(metrics).get("format") == FORMAT
