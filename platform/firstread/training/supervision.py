"""What a split teaches: each finding's truth, and where the present ones are."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from firstread.core.records import Status
from firstread.datasets.annotations import Annotations, Region
from firstread.datasets.places import stated_places
from firstread.reports.triplets import POSITIONS, mirror, triplets
from firstread.settings.training import PretrainSettings

MIRRORED_POSITIONS = [POSITIONS.index(mirror(position)) for position in POSITIONS]


class Supervision:
    def __init__(self, annotations: Annotations, findings: Sequence[str], settings: PretrainSettings) -> None:
        reports, self.sites = annotations.reports, annotations.sites
        self.reference = annotations.truth(findings)
        """(N, C): the truth to validate against, which no setting changes."""
        self.is_reported = np.array([report.status == "ok" for report in reports], dtype=bool)
        abnormal = (annotations.truth(findings, "present") == 1).any(1)
        healthy = np.where(abnormal, 0, [1 if report.complete else -1 for report in reports])
        # Labels of a few findings never show a chest to be healthy, so their sick ones would only mark the site.
        healthy[~self.is_reported] = -1
        truth = annotations.truth(findings, settings.uncertain, settings.unmentioned)
        self.truth = np.column_stack([truth, healthy.astype(np.int8)])
        """(N, C + 1): the findings, then the healthy chest."""
        self.lungs = np.pad(stated_places(annotations, findings).lungs, ((0, 0), (0, 1), (0, 0)), constant_values=-1)
        """(N, C + 1, 2): whether a present finding is in the right lung, and in the left."""
        self.ancestors = annotations.lexicon.ancestors
        self._targets, self._columns = annotations.targets, {name: column for column, name in enumerate(findings)}
        cells = [
            (row, self._columns[finding] * len(POSITIONS) + POSITIONS.index(position))
            for row, report in enumerate(reports)
            for finding, position, status in triplets(report)
            if status is not Status.ABSENT and finding in self._columns
        ]
        places = np.array(cells, dtype=np.int64).reshape(-1, 2).T
        shape = (len(reports), (len(findings) + 1) * len(POSITIONS))
        self._positions = csr_array((np.ones(len(cells), dtype=bool), tuple(places)), shape)

    def positions(self, indices: np.ndarray) -> np.ndarray:
        """(n, C + 1, A): true at the positions of each finding that counts as present."""
        marked = self._positions[indices].toarray().reshape(len(indices), -1, len(POSITIONS))
        return marked & (self.truth[indices] == 1)[..., None]

    def regions(self, indices: np.ndarray) -> dict[tuple[int, int], Region]:
        """Each drawn region, by its image's place in `indices` and its finding's column."""
        return {
            (place, self._columns[name]): self._targets[index].region(name)
            for place, index in enumerate(indices.tolist())
            for name in self._targets[index].regions
            if name in self._columns
        }

    def site_offsets(self) -> np.ndarray:
        """(S, C + 1): how much higher each finding's log-odds are at each site than at the first that knows it.

        Added to the logits in training, they leave the network no gain from telling hospitals apart by prevalence.
        """
        counts = np.zeros((2, self.sites.max() + 1, self.truth.shape[1]))
        for value in (0, 1):
            np.add.at(counts[value], self.sites, self.truth == value)
        known, log_odds = counts.sum(0) > 0, logit((counts[1] + 0.5) / (counts.sum(0) + 1))
        first = np.take_along_axis(log_odds, known.argmax(0)[None], 0)
        return np.where(known, log_odds - first, 0).astype(np.float32)
