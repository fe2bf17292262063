"""What was true of some images, and what the model said of them."""

from dataclasses import dataclass

import numpy as np

from firstread.core.records import Call

PRESENT, SUGGESTED, INDETERMINATE, NOT_ASSESSED, ABSENT = range(5)
"""How arrays hold calls. A name that covers several findings gets the lowest of their codes."""
CALLS = (Call.PRESENT, Call.INDETERMINATE, Call.INDETERMINATE, Call.NOT_ASSESSED, Call.ABSENT)
"""The call of each code. A suggestion is an indeterminate call that `predict` puts before the reader."""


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
