"""Gives the copy of a model a site's own terms, and findings that it knows by description alone."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.inference import described, folder
from firstread.inference.folder import Manifest
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import Description, descriptions_for
from firstread.models.encoders.text import TextEncoder
from firstread.settings.model import ModelSettings

DESCRIPTIONS = "described.json"


def _extended(stored: Lexicon, names: list[str], file: str | None) -> Lexicon:
    """Reports name a described finding by its own name, and by any terms that the user's lexicon gives it."""
    own_terms = {name: {"terms": [name.replace("_", " ")]} for name in names}
    additions = msgspec.structs.replace(stored.additions, findings=stored.additions.findings | own_terms)
    today = Lexicon.load(file, additions)
    # The model's findings keep their places, and their entries unless the user changes them.
    changed = {name: today.findings[name] for name in today.additions.findings}
    return Lexicon(stored.findings | changed, today.modifiers if file else stored.modifiers, today.additions)


def add_findings(
    local: Path, manifest: Manifest, descriptions: Mapping[str, Description], lexicon_file: str | None
) -> list[str]:
    """Changes the folder's files, and returns the findings that they then hold. The new ones are not yet assessed."""
    if manifest.kind != "reader":
        raise FirstreadError(f"--describe and --lexicon need a model from `firstread run`; this is a {manifest.kind}.")
    if known := [name for name in descriptions if name in manifest.findings]:
        raise FirstreadError(
            f"The model already knows '{known[0]}', and calibrates it without --describe. Leave its description out."
        )
    lexicon = _extended(Lexicon.from_dict(storage.read_json(local / folder.LEXICON)), [*descriptions], lexicon_file)
    storage.write_json(local / folder.LEXICON, lexicon.to_dict())
    if not (new := [name for name in lexicon.findings if name not in manifest.findings]):
        return manifest.findings
    if not (local / folder.TEXT_ENCODER).is_dir():
        raise FirstreadError(f"The model has no {folder.TEXT_ENCODER} folder, so it cannot take on new findings.")

    written = descriptions_for(lexicon) | dict(descriptions)
    encoder = TextEncoder(msgspec.convert(manifest.settings["model"], ModelSettings), local / folder.TEXT_ENCODER)
    described.add_vectors(local, encoder.describe([written[name] for name in new]))
    earlier = storage.read_json(local / DESCRIPTIONS) if (local / DESCRIPTIONS).exists() else {}
    storage.write_json(local / DESCRIPTIONS, earlier | {name: written[name].to_dict() for name in new})

    calibration, decision = (storage.read_json(local / name) for name in (folder.CALIBRATION, folder.DECISION))
    for name, unfitted in (("slopes", 1.0), ("intercepts", 0.0), ("calibrated", False)):
        calibration[name] += [unfitted] * len(new)
    decision["findings"] += new
    decision["not_assessed"] |= dict.fromkeys(new, "only described")
    if decision.get("sides"):
        decision["sides"]["bilateral"] += [None] * len(new)
    storage.write_json(local / folder.CALIBRATION, calibration)
    storage.write_json(local / folder.DECISION, decision)
    return [*manifest.findings, *new]
