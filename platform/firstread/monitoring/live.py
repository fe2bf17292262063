"""The signals of `monitor`, kept up to date film by film, in bounded memory."""

from datetime import date

import numpy as np

from firstread.core import storage
from firstread.core.records import Reading
from firstread.inference.reference import Reference
from firstread.monitoring.log import Log
from firstread.monitoring.streams import WINDOW, Judgement, streams_of

ALL, UNNAMED, OTHERS = "all", "unnamed", "others"
MOST_DEVICES = 20
_LATEST_KEPT = 5 * WINDOW
"""Of each device. Refusals lie between the films that were read."""
_MOST_WAITING = 64


def device_id(device: str) -> str:
    """What `/metrics` calls a device, since a label must not hold text from an upload."""
    return storage.fingerprint(device)[:8] if device else UNNAMED


class LiveWatch:
    """Of one model. It is not safe for several threads."""

    def __init__(self) -> None:
        self._log = Log.of_readings([])
        self._waiting: list[Reading] = []
        self._ids = {"": UNNAMED}
        self._judged: dict[str, Judgement] = {}

    def add(self, reading: Reading) -> str:
        """Returns the id of its device."""
        device = reading.acquisition.device if reading.acquisition else ""
        if device not in self._ids and len(self._ids) <= MOST_DEVICES:
            self._ids[device] = device_id(device)
        self._waiting.append(reading)
        self._judged = {}
        if len(self._waiting) >= _MOST_WAITING:
            self._absorb()
        return self._ids.get(device, OTHERS)

    def _absorb(self) -> None:
        # One day for all, so that they stay in the order of their arrival.
        new = Log.of_readings([(date.min, reading) for reading in self._waiting])
        new.devices[:] = [device and self._ids.get(device, OTHERS) for device in new.devices]
        log, self._waiting = Log.joined([self._log, new]), []
        kept = np.zeros(len(log), bool)
        for device in set(log.devices):
            own = log.devices == device
            kept[np.flatnonzero(own & log.was_read)[:WINDOW]] = kept[np.flatnonzero(own)[-_LATEST_KEPT:]] = True
        self._log = log.rows(kept)

    def judged(self, reference: Reference | None) -> dict[str, Judgement]:
        """The latest films of all devices, and of each by its id."""
        if not self._judged and (self._waiting or len(self._log)):
            self._absorb()
            streams = streams_of(self._log, reference)
            self._judged = {ALL if one.device is None else one.device or UNNAMED: one.judge_latest() for one in streams}
        return self._judged
