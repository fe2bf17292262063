"""What shards were made from, and so whether they still serve. An upgrade alone never makes them stale."""

import hashlib
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.datasets import phantom_drawing, phantoms
from firstread.datasets.files import stamps
from firstread.datasets.pairs import Pairs, read_pairs
from firstread.datasets.shards import MANIFEST, Shards
from firstread.datasets.splits import SPLITS, draw_splits
from firstread.images import view_check
from firstread.lexicon import Lexicon
from firstread.reports import rules_fingerprint
from firstread.settings.data import DataSettings

PHANTOMS = "phantoms"


def lender(settings: DataSettings) -> str | None:
    """The folder of the view check to borrow. A run's folder stands for its model."""
    if settings.view_check is None:
        return None
    for folder in (settings.view_check, storage.join(settings.view_check, "model")):
        if storage.exists(storage.join(folder, view_check.FILE)):
            return folder
    raise FirstreadError(f"{settings.view_check} is not a model folder: it has no {view_check.FILE} to borrow.")


def _user_files(settings: DataSettings) -> list[str]:
    borrowed = (folder := lender(settings)) and storage.join(folder, view_check.FILE)
    return [file for file in (settings.lexicon, settings.radgraph, settings.corrections, borrowed) if file]


def inputs_fingerprint(pairs: Pairs | None, settings: DataSettings) -> str:
    """Of all that the user gives. Without pairs, for the phantom set."""
    digests = [hashlib.sha256(storage.read_bytes(file)).digest() for file in _user_files(settings)]
    return storage.fingerprint(pairs and pairs.fingerprint, settings, digests)


def with_code(inputs: str) -> str:
    """A fingerprint that also changes with the code that draws, decodes and labels."""
    sources = [phantoms.__file__, phantom_drawing.__file__, *sorted(Path(view_check.__file__).parent.glob("*.py"))]
    return storage.fingerprint(inputs, rules_fingerprint(), [Path(str(source)).read_bytes() for source in sources])


def hold_the_same_rows(shards: Shards, pairs: Pairs | None, settings: DataSettings) -> bool:
    """For shards of release 0.1.0, which do not record their inputs. In doubt, they are not the same."""
    summary, written = shards.summary, storage.stamp(storage.join(shards.folder, MANIFEST))
    overridden = any(not note.startswith("Laterals") for note in summary.notes)
    extended = shards.lexicon().additions != Lexicon.load().additions
    if not written or _user_files(settings) or overridden or extended or shards.image_size != settings.image_size:
        return False
    if pairs is None:
        if not storage.exists(table := storage.join(shards.folder, PHANTOMS, "pairs.csv")):
            return False
        pairs = read_pairs(table, DataSettings())
        splits = dict(zip(*pairs.table.select(["patient_id", "split"]).to_pydict().values(), strict=True))
        if len(splits) != settings.phantom_patients or splits != draw_splits(splits, settings):
            return False
    stored = pa.concat_tables(map(shards.rows, SPLITS)).sort_by("row").drop_columns(["view", "width", "height"])
    given = pairs.table.filter(pc.is_in(pairs.table["row"], stored["row"])).drop_columns("view")
    untouched = all(changed <= written[1] for _, changed in stamps(pairs.table["image"].to_pylist()).values())
    return untouched and len(pairs.table) + len(pairs.left_out) == summary.rows and given.equals(stored)
