"""The results that wait to be sent. One leaves the queue only when its destination has said that it has it."""

import time
from pathlib import Path

from firstread.store.database import BACK_OFF, Store


def due_results(store: Store, most: int) -> dict[int, Path]:
    rows = store.rows("SELECT id, file FROM results WHERE due <= ? ORDER BY due, id LIMIT ?", time.time(), most)
    return {row["id"]: store.path(row["file"]) for row in rows}


def unsent_count(store: Store) -> int:
    return int(store.rows("SELECT count(*) FROM results WHERE due NOT NULL")[0][0])


def mark_sent(store: Store, result: int) -> None:
    store.rows("UPDATE results SET due = NULL WHERE id = ?", result)


def postpone_sending(store: Store, result: int) -> None:
    """For one that the destination has refused."""
    store.rows(f"UPDATE results SET {BACK_OFF} WHERE id = ?", time.time(), result)


def send_last(store: Store, result: int) -> None:
    """For one whose transfer broke off. If it was itself the cause, it must not hold up the others."""
    store.rows("UPDATE results SET due = ? WHERE id = ?", time.time(), result)


def last_result(store: Store, study: int, kind: str) -> Path | None:
    rows = store.rows("SELECT file FROM results WHERE study = ? AND kind = ? ORDER BY id DESC LIMIT 1", study, kind)
    return store.path(rows[0]["file"]) if rows else None


def has_result(store: Store, instance_uid: str) -> bool:
    return bool(store.rows("SELECT 1 FROM results WHERE instance_uid = ?", instance_uid))
