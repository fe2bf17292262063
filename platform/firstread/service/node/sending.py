"""Sends the store's results to their destination, for as long as that takes."""

import threading

from firstread.core.errors import FirstreadError, StorageUnavailable
from firstread.core.progress import say
from firstread.service.node.destinations import Destination
from firstread.service.replies import log_fault
from firstread.store import Store
from firstread.store.outbox import due_results, mark_sent, postpone_sending, send_last

_PER_CONNECTION = 32
_POLL_S, _LONGEST_PAUSE_S = 0.1, 5.0


class ResultSender:
    def __init__(self, store: Store, destination: Destination, stopped: threading.Event) -> None:
        self._store, self._destination, self._stopped = store, destination, stopped
        self._told: set[str] = set()

    def run(self) -> None:
        pause = _POLL_S
        while not self._stopped.wait(pause):
            try:
                if self._send_due() and pause > _POLL_S:
                    say(f"Results reach {self._destination} again.")
                    self._told.clear()
                pause = _POLL_S
                continue
            except StorageUnavailable as outage:
                self._tell_once(f"{outage} Results wait in the store, and are sent when it is back.")
            except Exception as error:
                log_fault("Sending results", error)
            pause = min(2 * pause, _LONGEST_PAUSE_S)

    def _send_due(self) -> bool:
        """Returns whether there were any. A result whose receipt is lost is sent again, under the same UID."""
        if not (due := due_results(self._store, _PER_CONNECTION)):
            return False
        with self._destination.connected() as send:
            for result, path in due.items():
                if self._stopped.is_set():
                    break
                try:
                    send(path)
                except FirstreadError as refusal:
                    self._tell_once(f"{refusal} The result stays in the store, and is offered again.")
                    postpone_sending(self._store, result)
                except Exception:
                    send_last(self._store, result)
                    raise
                else:
                    mark_sent(self._store, result)
        return True

    def _tell_once(self, trouble: str) -> None:
        if trouble not in self._told:
            self._told.add(trouble)
            say(trouble)
