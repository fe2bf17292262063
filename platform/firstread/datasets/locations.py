"""Where datasets are."""

from collections.abc import Sequence

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location

PHANTOMS = "phantoms"
"""The folder in a run's shards that the phantom set is drawn into."""

Datasets = Location | Sequence[Location]
"""One table or archive, or several."""


def dataset_list(datasets: Datasets | None) -> list[str]:
    """Absolute locations, each of which exists and is named once."""
    given = [] if datasets is None else [datasets] if isinstance(datasets, Location) else datasets
    locations: list[str] = []
    for dataset in given:
        if not storage.exists(dataset):
            raise FirstreadError(f"There is no dataset at {dataset}.")
        if (location := storage.absolute(dataset)) in locations:
            raise FirstreadError(f"{dataset} is given twice. To train on it more often, use --weight.")
        locations.append(location)
    return locations
