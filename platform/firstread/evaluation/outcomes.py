"""What was true of some images, and what the model said of them."""

from dataclasses import dataclass

import numpy as np

from firstread.core.records import Call

CALLS = (Call.PRESENT, Call.INDETERMINATE, Call.NOT_ASSESSED, Call.ABSENT)
"""Arrays hold a call as its place here. A name that covers several findings gets the earliest of their calls."""
PRESENT, INDETERMINATE, NOT_ASSESSED, ABSENT = range(len(CALLS))


@dataclass(frozen=True)
class Outcomes:
    """The truth, the model's probabilities and its calls, all (N, C), for the findings that both know."""

    findings: list[str]
    truth: np.ndarray
    probabilities: np.ndarray
    calls: np.ndarray
    patients: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Outcomes":
        truth, probabilities, calls = (each[chosen] for each in self._tables())
        return Outcomes(self.findings, truth, probabilities, calls, self.patients[chosen])

    def only(self, findings: list[str]) -> "Outcomes":
        columns = [self.findings.index(name) for name in findings]
        truth, probabilities, calls = (each[:, columns] for each in self._tables())
        return Outcomes(findings, truth, probabilities, calls, self.patients)

    def counts(self) -> dict[str, int]:
        return {"images": len(self.patients), "patients": len(np.unique(self.patients))}

    def _tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.truth, self.probabilities, self.calls
