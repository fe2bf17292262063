"""One model's readings as columns of numbers: all that monitoring needs of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from enum import IntEnum

import numpy as np

from firstread.core.records import Acquisition, Call, Reading
from firstread.evaluation.outcomes import ABSENT, INDETERMINATE, NOT_ASSESSED, PRESENT, SUGGESTED
from firstread.images.film import FRONTAL_ONLY
from firstread.images.statistics import STATISTICS
from firstread.images.view_check import LATERAL, UNFAMILIAR

CODES = {Call.PRESENT: PRESENT, Call.INDETERMINATE: INDETERMINATE, Call.NOT_ASSESSED: NOT_ASSESSED, Call.ABSENT: ABSENT}


class Fate(IntEnum):
    READ = 0
    PASSED_OVER = 1
    """Its tags show a film that is not for this model: another view or body part, or a child."""
    LATERAL = 2
    """By its pixels."""
    UNFAMILIAR = 3
    FAILED = 4
    """Damaged, too small, blank or the like."""

    @classmethod
    def of(cls, reason: str | None) -> "Fate":
        """From a reading's reason for refusal."""
        if not reason:
            return cls.READ
        if reason in (LATERAL, UNFAMILIAR):
            return cls.LATERAL if reason == LATERAL else cls.UNFAMILIAR
        return cls.PASSED_OVER if FRONTAL_ONLY in reason or "children" in reason else cls.FAILED


def day_of(stated: str, read_on: date) -> date:
    """The study's date. Where it has none, or one in the future, the day on which it was read."""
    return min(date.fromisoformat(stated), read_on) if stated else read_on


@dataclass(frozen=True)
class Log:
    findings: list[str]
    """Those that got a call on some film."""
    probabilities: np.ndarray
    """(N, C), with NaN for a refused film."""
    calls: np.ndarray
    """(N, C), in the codes of `outcomes`."""
    statistics: np.ndarray
    """(N, S), with NaN for a film that was not decoded."""
    fates: np.ndarray
    days: np.ndarray
    devices: np.ndarray
    accessions: np.ndarray
    studies: np.ndarray
    """The `study_id` of a batch's table."""
    images: np.ndarray

    def __len__(self) -> int:
        return len(self.fates)

    @property
    def was_read(self) -> np.ndarray:
        read: np.ndarray = self.fates == Fate.READ
        return read

    def rows(self, chosen: np.ndarray) -> "Log":
        return Log(self.findings, *(getattr(self, column.name)[chosen] for column in fields(self)[1:]))

    @classmethod
    def of_readings(cls, dated: Sequence[tuple[date, Reading]]) -> "Log":
        """Each reading with the day on which it was made."""
        readings = [reading for _, reading in dated]
        scores = [reading.findings or {} for reading in readings]
        called = (name for film in scores for name, score in film.items() if score.call is not Call.NOT_ASSESSED)
        columns = {name: column for column, name in enumerate(dict.fromkeys(called))}
        shape = len(readings), len(columns)
        probabilities, calls = np.full(shape, np.nan), np.full(shape, NOT_ASSESSED, np.int8)
        for row, (reading, film) in enumerate(zip(readings, scores, strict=True)):
            suggested = {each.finding for each in reading.suggestions or ()}
            for name in columns.keys() & film.keys():
                probabilities[row, columns[name]] = film[name].probability
                calls[row, columns[name]] = SUGGESTED if name in suggested else CODES[film[name].call]
        made = [reading.acquisition or Acquisition() for reading in readings]
        statistics = [[each.statistics.get(name, np.nan) for name in STATISTICS] for each in made]
        return cls(
            list(columns),
            probabilities,
            calls,
            np.array(statistics).reshape(-1, len(STATISTICS)),
            fates=np.array([Fate.of(reading.reason) for reading in readings], np.int8),
            days=np.array([day_of(each.date, day) for each, (day, _) in zip(made, dated, strict=True)], "M8[D]"),
            devices=np.array([each.device for each in made], object),
            accessions=np.array([reading.ids.accession_number if reading.ids else "" for reading in readings], object),
            studies=np.full(len(readings), "", object),
            images=np.array([reading.image for reading in readings], object),
        )

    @classmethod
    def joined(cls, parts: Sequence["Log"]) -> "Log":
        """By day, and within a day in the order given."""
        findings = list(dict.fromkeys(name for part in parts for name in part.findings))

        def aligned(part: Log, values: np.ndarray, missing: float) -> np.ndarray:
            whole = np.full((len(part), len(findings)), missing, values.dtype)
            whole[:, [findings.index(name) for name in part.findings]] = values
            return whole

        log = cls(
            findings,
            np.concatenate([aligned(part, part.probabilities, np.nan) for part in parts]),
            np.concatenate([aligned(part, part.calls, NOT_ASSESSED) for part in parts]),
            *(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)[3:]),
        )
        return log.rows(np.argsort(log.days, kind="stable"))

    def assessed(self) -> list[str]:
        """The findings with a call on every film that was read. A parent that only follows its kinds has not."""
        always = (self.calls[self.was_read] != NOT_ASSESSED).all(axis=0)
        return [name for name, kept in zip(self.findings, always, strict=True) if kept]
