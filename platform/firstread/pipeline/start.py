"""`--from MODEL`: what a run takes over from the model that it continues."""

from dataclasses import replace

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.images.view_check import ViewCheck
from firstread.inference import folder as model_files
from firstread.inference.folder import Manifest
from firstread.lexicon import Lexicon
from firstread.settings import PRESETS, Settings
from firstread.settings.data import DataSettings
from firstread.settings.model import ModelSettings


def read_start(model: Location) -> Manifest:
    manifest = model_files.read_manifest(model)
    if manifest.kind != "reader":
        raise FirstreadError(
            f"{model} is already a fine-tuned {manifest.kind}. Start from a model from `firstread run`."
        )
    return manifest


def start_lexicon(model: Location) -> Lexicon:
    return Lexicon.from_dict(storage.read_json(storage.join(model, model_files.LEXICON)))


def training_lexicon(settings: DataSettings, start_from: Location | None) -> Lexicon:
    """Today's lexicon, with the starting model's own findings and terms, and then the user's."""
    return Lexicon.load(settings.lexicon, start_lexicon(start_from).additions if start_from else None)


def inherited_view_check(model: Location, synthetic_films: bool) -> ViewCheck | None:
    """One that was fitted to phantoms would refuse some real films, and the other way round."""
    return ViewCheck.load(model) if read_start(model).synthetic == synthetic_films else None


def continued(settings: Settings) -> Settings:
    """The network and the image size are the starting model's, whatever the preset's are."""
    if not settings.start_from:
        return settings
    manifest, preset = read_start(settings.start_from), PRESETS.get(settings.preset, settings)
    stored = msgspec.convert(manifest.settings["model"], ModelSettings)
    for name, value in vars(settings.model).items():
        if name != "frozen_stages" and value not in (getattr(preset.model, name), getattr(stored, name)):
            raise FirstreadError(f"model.{name} cannot be changed with --from: the network is that model's own.")
    frozen = settings.model.frozen_stages
    # A preset that freezes stages to save time would not train an encoder that was too large to train before.
    if frozen and frozen == preset.model.frozen_stages:
        frozen = stored.stages if stored.frozen_stages == stored.stages else min(frozen, stored.stages)
    data = replace(settings.data, image_size=manifest.image_size)
    return replace(
        settings,
        model=replace(stored, frozen_stages=frozen),
        data=data,
        start_from=storage.absolute(settings.start_from),
    )
