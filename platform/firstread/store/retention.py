"""What the store forgets, and when."""

from msgspec.structs import replace

from firstread.core.records import Reading
from firstread.store.database import FILES, Store, packed, unpacked_reading

KEEP_DAYS = 30
"""By default, how long a study stays after its last image arrived."""
HISTORY_DAYS = 400
"""How long an image's scores stay for `monitor`, without its identifiers."""
_DAY_S = 86_400
_FINISHED = "due IS NULL AND NOT EXISTS (SELECT 1 FROM results WHERE study = studies.id AND results.due NOT NULL)"


def _anonymous(reading: Reading) -> Reading:
    findings = reading.findings and {name: replace(score, aspects=None) for name, score in reading.findings.items()}
    acquisition = reading.acquisition and replace(reading.acquisition, date="")
    return replace(reading, image="", ids=None, report=None, sentences=None, findings=findings, acquisition=acquisition)


def expire(store: Store, keep_days: float, now: float) -> None:
    """A study stays for as long as it waits to be read, or its result to be sent."""
    old, before = f"updated < ? AND {_FINISHED}", now - keep_days * _DAY_S
    for [study] in store.rows(f"SELECT id FROM studies WHERE {old}", before):
        with store.transaction() as database:
            images = database.execute("SELECT * FROM images WHERE study = ? ORDER BY id", [study]).fetchall()
            results = database.execute("SELECT file FROM results WHERE study = ?", [study]).fetchall()
            # An image may have come since the study was listed.
            if not database.execute(f"DELETE FROM studies WHERE id = ? AND {old}", (study, before)).rowcount:
                continue
            read = [(image["received"], unpacked_reading(image["reading"])) for image in images if image["reading"]]
            kept = [(received, packed(_anonymous(reading))) for received, reading in read]
            database.executemany("INSERT INTO history (received, reading) VALUES (?, ?)", kept)
        for row in (*images, *results):
            store.path(row["file"]).unlink(missing_ok=True)
    store.rows("DELETE FROM history WHERE received < ?", now - max(keep_days, HISTORY_DAYS) * _DAY_S)
    # Deleted rows would otherwise linger in the write-ahead log.
    store.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def remove_strays(store: Store) -> None:
    """Files that a killed service wrote and did not list. Nothing else may be writing to the store."""
    listed = {row["file"] for row in store.rows("SELECT file FROM images UNION ALL SELECT file FROM results")}
    for path in (store.folder / FILES).iterdir():
        if path.name not in listed:
            path.unlink()
