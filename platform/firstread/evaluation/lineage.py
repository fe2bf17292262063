"""How a model came to be: each command that went into it, with its data in counts and digests that name nobody."""

from collections import Counter
from typing import Any, Literal

import msgspec

from firstread.datasets.shards import Shards
from firstread.datasets.splits import SPLITS, SplitRule
from firstread.images import ADULT_AGE
from firstread.images.tags import parse_age
from firstread.inference.folder import Manifest
from firstread.settings.data import DataSettings

UNKNOWN = "not known"
_AGE_BANDS = {
    f"under {ADULT_AGE}": ADULT_AGE,
    f"{ADULT_AGE} to 39": 40,
    "40 to 59": 60,
    "60 to 79": 80,
    "80 or more": float("inf"),
}
AGE_BANDS = (*_AGE_BANDS, UNKNOWN)
_SEXES = {"f": "female", "female": "female", "m": "male", "male": "male"}
SEXES = ("female", "male", UNKNOWN)


def age_band(age: str | None) -> str:
    years = parse_age(age or "")
    return UNKNOWN if years is None else next(name for name, below in _AGE_BANDS.items() if years < below)


def sex_group(sex: str | None) -> str:
    return _SEXES.get((sex or "").strip().lower(), UNKNOWN)


class Cohort(msgspec.Struct, frozen=True):
    """Some films, in counts. Release 0.2.0 counted neither ages nor sexes."""

    images: int
    patients: int
    ages: dict[str, int] = {}
    sexes: dict[str, int] = {}

    @classmethod
    def of(cls, patients: list[str], ages: list[str], sexes: list[str]) -> "Cohort":
        by_age, by_sex = Counter(map(age_band, ages)), Counter(map(sex_group, sexes))
        return cls(len(patients), len(set(patients)), dict(sorted(by_age.items())), dict(sorted(by_sex.items())))


def cohorts_of(shards: Shards) -> dict[str, Cohort]:
    """By split."""
    cohorts = {}
    for split in SPLITS:
        rows = shards.rows(split)
        columns = (rows[name].to_pylist() if name in rows.column_names else [""] * len(rows) for name in ("age", "sex"))
        cohort = Cohort.of(rows["patient_id"].to_pylist(), *columns)
        # Two sites may use the same ids.
        cohorts[split] = msgspec.structs.replace(cohort, patients=shards.summary.patients[split])
    return cohorts


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    command: Literal["run", "finetune", "calibrate", "add-reports"]
    version: str
    source: str | None = None
    """The id of the model that it began with."""
    cohorts: dict[str, Cohort] = {}
    patient_sets: list[str] = []
    """For each table, one digest of all its patient ids together. No single id can be tested against it."""
    split_rule: SplitRule | None = None
    drawn_with: dict[str, Any] = {}
    """The seed and the shares, from which release 0.2.0 drew its splits without storing a rule."""


def data_settings_of(*manifests: Manifest) -> DataSettings:
    """How the first model's patients were drawn, and how a table must be read for each model to know its own."""
    sections = [each.settings.get("data" if each.kind == "reader" else "finetune", {}) for each in manifests]
    shares = {name: sections[0][name] for name in ("val_fraction", "test_fraction") if name in sections[0]}
    seed = sections[0].get("seed" if manifests[0].kind == "reader" else "split_seed", 0)
    stand_in_ids = any(each.get("one_study_per_patient") for each in sections)
    return DataSettings(seed=seed, one_study_per_patient=stand_in_ids, **shares)


def training_step(manifest: Manifest, cohorts: dict[str, Cohort] | None = None) -> Step:
    """The `run` or `finetune` that made a model's weights."""
    data, drawn = manifest.training.get("data", {}), data_settings_of(manifest)
    counted = manifest.training.get("finetune", data)
    counts = {split: Cohort(images, counted["patients"][split]) for split, images in counted.get("images", {}).items()}
    return Step(
        "run" if manifest.kind == "reader" else "finetune",
        manifest.version,
        manifest.training.get("source"),
        cohorts or counts,
        [each for each in (data.get("patient_set"), *data.get("other_patient_sets", ())) if each],
        msgspec.convert(data.get("split_rule"), SplitRule | None),
        {name: getattr(drawn, name) for name in ("seed", "val_fraction", "test_fraction")},
    )


def lineage_of(manifest: Manifest) -> list[Step]:
    """Oldest first. Of a model from release 0.2.0, only its own training is known."""
    if "lineage" in manifest.training:
        return msgspec.convert(manifest.training["lineage"], list[Step])
    return [training_step(manifest)]


def with_step(manifest: Manifest, source: Manifest | None, step: Step) -> Manifest:
    """The manifest of a model that this step made of `source`."""
    lineage = msgspec.to_builtins([*(lineage_of(source) if source else ()), step])
    return msgspec.structs.replace(manifest, training=manifest.training | {"lineage": lineage})
