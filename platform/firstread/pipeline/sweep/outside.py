"""Outside test sets, scored beside a sweep's ranking and never part of it."""

from dataclasses import dataclass

import numpy as np
import torch

from firstread.core import storage
from firstread.core.errors import FirstreadError, RefusedImage
from firstread.datasets.labelled import read_labelled
from firstread.images import load_film
from firstread.images.view_check import ViewCheck
from firstread.lexicon import Lexicon
from firstread.metrics.classification import mean_auc
from firstread.models.mavl import Finder
from firstread.models.pixels import resize
from firstread.models.precision import autocast
from firstread.training import workers
from firstread.training.loop import Batch, loaded_ahead

_BATCH = 16


@dataclass(frozen=True)
class OutsideSet:
    key: str
    images: list[str]
    findings: list[str]
    truth: np.ndarray

    @classmethod
    def read(cls, table: str, lexicon: Lexicon) -> "OutsideSet":
        """The table's test rows, or all of its rows where it names no test split."""
        labelled = read_labelled(table, lexicon)
        findings = [name for name in labelled.findings if name in lexicon.findings]
        if "labels" not in labelled.kinds or not findings:
            raise FirstreadError(f"test_sets: {table} has no 0/1 column for a finding of the lexicon.")
        cases = [case for case in labelled.cases if case.split == "test"] or labelled.cases
        truth = np.array([[case.labels.get(name, -1) for name in findings] for case in cases], np.int8)
        key = storage.fingerprint(labelled.fingerprint, findings)
        return cls(key, [case.image for case in cases], findings, truth)

    @torch.no_grad()
    def mean_auc(self, finder: Finder, film_size: int, view_check: ViewCheck) -> float | None:
        """Every training worker calls it, and reads its share of the images. A refused image does not count."""

        def load(indices: np.ndarray) -> Batch:
            pixels = np.zeros((len(indices), film_size, film_size), np.uint8)
            usable = np.ones(len(indices), bool)
            for place, index in enumerate(indices):
                try:
                    pixels[place] = load_film(self.images[index], film_size).pixels
                except RefusedImage:
                    usable[place] = False
            usable &= [not refusal for refusal in view_check.refusals(pixels)]
            return {"pixels": torch.from_numpy(pixels), "usable": torch.from_numpy(usable)}

        # A swept lexicon may lack some.
        known = np.isin(self.findings, finder.findings)
        columns = [finder.findings.index(name) for name in self.findings if name in finder.findings]
        scores, usable = [], []
        for batch in loaded_ahead(load, workers.own_batches(len(self.images), _BATCH), workers.device()):
            with autocast(workers.device()):
                found = finder.find(finder.backbone(resize(batch["pixels"], int(finder.backbone.image_size))))
            scores.append(found.logits[:, columns].float().cpu().numpy())
            usable.append(batch["usable"].cpu().numpy())
        kept = workers.gather_rows(usable)
        return mean_auc(self.truth[kept][:, known], workers.gather_rows(scores)[kept])
