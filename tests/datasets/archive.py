"""Small archives of phantoms, for tests of what reads them."""

from functools import cache

from tests.images.files import phantom, picture_file

from firstread.core.tables import Table, write_csv
from firstread.images.film import squash

REPORT = "FINDINGS: Small left pleural effusion. No pneumothorax. The heart size is normal."


@cache
def film(seed):
    return squash(phantom(seed), 64)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def pair(folder, seed, pixels=None, **cells):
    save(folder / f"images/{seed}.png", picture_file(film(seed) if pixels is None else pixels))
    return {
        "image": f"images/{seed}.png",
        "patient_id": f"{seed:03d}",
        "study_id": f"s{seed}",
        "report": REPORT,
    } | cells


def write_table(path, rows):
    header = list({name: None for row in rows for name in row})
    write_csv(path, header, [[row.get(name, "") for name in header] for row in rows])
    return str(path)


def left_out(folder):
    return {int(row["row"]): row["reason"] for row in Table(folder / "left_out.csv", ["row"])}
