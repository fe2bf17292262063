"""What shards were made from, and so whether they still serve."""

from dataclasses import replace
from pathlib import Path

from firstread.core import storage
from firstread.core.digests import digest_file, digest_folder
from firstread.core.errors import FirstreadError
from firstread.datasets import phantom_drawing, phantoms
from firstread.datasets.studies import Studies
from firstread.images import view_check
from firstread.inference.folder import read_manifest
from firstread.lexicon import Lexicon
from firstread.pipeline.keys import key
from firstread.reports import rules_fingerprint
from firstread.settings.data import DataSettings


def view_check_folder(settings: DataSettings) -> str | None:
    """Where the view check to borrow is. A run's folder stands for its model."""
    if settings.view_check is None:
        return None
    for folder in (settings.view_check, storage.join(settings.view_check, "model")):
        if storage.exists(storage.join(folder, view_check.FILE)):
            return folder
    raise FirstreadError(f"{settings.view_check} is not a model folder: it has no {view_check.FILE} to borrow.")


def user_files(settings: DataSettings) -> dict[str, str]:
    """The files that settings name, by setting."""
    borrowed = (folder := view_check_folder(settings)) and storage.join(folder, view_check.FILE)
    files = {name: getattr(settings, name) for name in ("lexicon", "radgraph", "corrections")} | {
        "view_check": borrowed
    }
    return {name: file for name, file in files.items() if file}


def inputs_fingerprint(studies: Studies | None, settings: DataSettings, start_from: str | None = None) -> str:
    """Of all that the user gives. Without studies, for the phantom set."""
    tables = studies and ([table.fingerprint for table in studies.tables], studies.sites, studies.listings[-1].row)
    files = {
        name: digest_folder(file) if storage.is_folder(file) else digest_file(file)
        for name, file in user_files(settings).items()
    }
    by_content = replace(settings, **dict.fromkeys(files, ""))  # type: ignore[arg-type]
    return key(tables, by_content, files, start_from and read_manifest(start_from).id)


def labeller_fingerprint(lexicon: Lexicon) -> str:
    return storage.fingerprint(rules_fingerprint(), lexicon.to_dict())


def with_code(*inputs: object) -> str:
    """A fingerprint that also changes with the code that draws, decodes and labels."""
    sources = [phantoms.__file__, phantom_drawing.__file__, *sorted(Path(view_check.__file__).parent.glob("*.py"))]
    return storage.fingerprint(inputs, rules_fingerprint(), [Path(str(source)).read_bytes() for source in sources])
