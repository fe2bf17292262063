"""Outside test sets, scored beside a sweep's ranking and never part of it.

The films, their truth and the mean are `evaluate`'s. Only the model differs: a pretrained network, without calls.
"""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.datasets.reading import read_studies
from firstread.datasets.shards import Shards
from firstread.datasets.studies import StudyImage
from firstread.evaluation.examples import ScoredFindings, TableExamples
from firstread.evaluation.findings import repeated_parents, score_findings
from firstread.evaluation.outcomes import NOT_ASSESSED, Outcomes
from firstread.evaluation.sample import BATCH, accepted_examples
from firstread.lexicon import Lexicon
from firstread.models.mavl import Finder
from firstread.models.pixels import resize
from firstread.models.precision import autocast
from firstread.settings.data import DataSettings
from firstread.training import workers


@dataclass(frozen=True)
class OutsideSet:
    key: str
    images: list[StudyImage]
    scored: ScoredFindings

    @classmethod
    def read(cls, table: str, lexicon: Lexicon) -> "OutsideSet":
        """The table's test rows, or all of its rows where it names no test split. Sites are never pooled."""
        studies = read_studies(table, DataSettings(), lexicon).about(lexicon.findings)
        images = [image for image in studies.images if image.is_frontal and image.site == studies.sites[0]]
        images = [image for image in images if image.split == "test"] or images
        labelled = frozenset(name for image in images for name in image.labels)
        findings = [name for name in lexicon.findings if name in labelled or "reports" in studies.kinds]
        if not findings:
            raise FirstreadError(f"test_sets: {table} has no reports, and no 0/1 column for a finding of the lexicon.")
        key = storage.fingerprint(studies.tables[0].fingerprint, findings)
        return cls(key, images, ScoredFindings(findings, labelled, frozenset(), lexicon))

    @torch.no_grad()
    def mean_auc(self, finder: Finder, shards: Shards) -> float | None:
        """Every training worker calls it, and reads its share of the images."""
        # A swept lexicon may lack some.
        findings = [name for name in self.scored.findings if name in finder.findings]
        columns, images = [finder.findings.index(name) for name in findings], self._new_to(shards)
        own = [images[index] for batch in workers.own_batches(len(images), BATCH) for index in batch]
        examples = TableExamples(own, replace(self.scored, findings=findings), shards.image_size, (), children=False)
        accepted, rows = (example for _, example in accepted_examples(shards.view_check(), examples, [])), []
        while batch := list(islice(accepted, BATCH)):
            pixels = torch.from_numpy(np.array([example.pixels for example in batch])).to(workers.device())
            with autocast(workers.device()):
                found = finder.find(finder.backbone(resize(pixels, int(finder.backbone.image_size))))
            scores = found.logits[:, columns].double().sigmoid().cpu().numpy()
            rows += [(each.truth, score, each.facts.patient) for each, score in zip(batch, scores, strict=True)]
        if not (rows := [row for share in workers.gather(rows) for row in share]):
            return None
        truth, probabilities, patients = map(np.array, zip(*rows, strict=True))
        outcomes = Outcomes(findings, truth, probabilities, np.full(truth.shape, NOT_ASSESSED), patients)
        mean: float | None = score_findings(outcomes, repeated_parents(outcomes, self.scored.lexicon))["mean_auc"]
        return mean

    def _new_to(self, shards: Shards) -> list[StudyImage]:
        """Without the patients whose films the sweep trains on or ranks by."""
        used = {image for split in ("train", "val") for image in shards.column(split, "image").to_pylist()}
        known = {image.patient_id for image in self.images if image.location in used} - {""}
        return [image for image in self.images if image.location not in used and image.patient_id not in known]
