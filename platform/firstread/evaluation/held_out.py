"""Which of a table's images a model is known to have used. `evaluate`, `compare` and `calibrate` all ask here.

A model folder names no patient, so it knows in two ways only. It recognises a table whose patients are exactly those
of a table in its lineage, and then repeats the split. And while it lies beside its run's shards, it looks there.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.datasets.files import Reason
from firstread.datasets.shards import Shards
from firstread.datasets.splits import AS_STATED, SplitRule
from firstread.datasets.studies import Studies, StudyImage
from firstread.evaluation.lineage import Step, lineage_of
from firstread.inference.folder import Manifest
from firstread.settings.data import DataSettings

_BY_USE = ("", "test", "val", "train")


def _most_used(splits: Iterable[str]) -> str:
    return max(splits, key=_BY_USE.index, default="")


def _own_tables(step: Step, studies: Studies) -> list[int]:
    return [place for place, table in enumerate(studies.tables) if table.patient_set in step.patient_sets]


def _rule_of(step: Step, studies: Studies) -> SplitRule:
    if step.split_rule:
        return step.split_rule
    # Release 0.2.0 gave the patients of its one table their exact shares.
    table = studies.tables[_own_tables(step, studies)[0]]
    listings = [listing for listing in studies.listings if listing.table == table.name]
    return replace(studies, listings=listings).splitter().by_count(DataSettings(**step.drawn_with))


def split_rule_of_model(manifest: Manifest, studies: Studies) -> SplitRule | None:
    """The rule that last split training data of the model, if one of these tables has the very patients of that."""
    own = [step for step in lineage_of(manifest) if step.command != "calibrate" and _own_tables(step, studies)]
    return _rule_of(own[-1], studies) if own else None


def _splits_in(step: Step, studies: Studies) -> list[str]:
    """Each image's split in one step. To calibration, every patient who is not stated to be test is val."""
    names = {studies.tables[place].name for place in _own_tables(step, studies)}
    if not names:
        return [""] * len(studies.images)
    calibrated, patients = (
        step.command == "calibrate",
        {each.patient for each in studies.listings if each.table in names},
    )
    drawn = studies.splitter().splits(AS_STATED if calibrated else _rule_of(step, studies))
    splits = [
        drawn.get(each.listing.patient, "") if each.listing.patient in patients else "" for each in studies.images
    ]
    return ["val" if calibrated and split == "train" else split for split in splits]


def _splits_in_shards(model: Location, manifest: Manifest, images: Sequence[StudyImage]) -> list[str]:
    """Ids are compared only in a table that shares an image with the run: another hospital may use the same ids."""
    try:
        shards = Shards.open(storage.join(storage.parent(model), "shards"))
    except FirstreadError:
        return [""] * len(images)
    if shards.fingerprint != manifest.data:
        return [""] * len(images)
    films: dict[str, tuple[int, str]] = {}
    patients: dict[tuple[int, str], str] = {}
    for split in ("test", "val", "train"):
        columns = (shards.column(split, name).to_pylist() for name in ("image", "_site", "patient_id"))
        for location, site, patient in zip(*columns, strict=True):
            films[location], patients[site, patient] = (site, patient), split
    # A site of these tables is the run's site with which it shares a film.
    sites = {image.site: films[image.location][0] for image in images if image.location in films}
    splits = (
        patients.get(films.get(each.location, (sites.get(each.site, -1), each.patient_id)), "") for each in images
    )
    return ["" if split == "test" else split for split in splits]


def _known_splits(studies: Studies, model: Location, manifest: Manifest) -> tuple[list[str], list[str]]:
    """Each image's split as the model's training drew it, and the most that the model used its patient. Or blanks."""
    drawn = used = [""] * len(studies.images)
    for step in lineage_of(manifest):
        splits = _splits_in(step, studies)
        if step.command == "calibrate":
            splits = ["" if earlier == "test" else split for split, earlier in zip(splits, drawn, strict=True)]
        else:
            drawn = [*map(_most_used, zip(drawn, splits, strict=True))]
        used = [*map(_most_used, zip(used, splits, strict=True))]
    by_patient: dict[object, str] = {}
    owners = [image.listing.patient if image.patient_id else image.location for image in studies.images]
    for owner, *splits in zip(owners, used, _splits_in_shards(model, manifest, studies.images), strict=True):
        by_patient[owner] = _most_used([by_patient.get(owner, ""), *(split for split in splits if split != "test")])
    return drawn, [by_patient[owner] for owner in owners]


def used_by(studies: Studies, model: Location, manifest: Manifest) -> list[str]:
    """For each image: train or val where the model or an ancestor is known to have so used its patient, else blank."""
    return _known_splits(studies, model, manifest)[1]


def unseen_by(studies: Studies, model: Location, manifest: Manifest) -> tuple[Studies, dict[str, int]]:
    """The images that a model may be calibrated on, and how many are set aside as test or as its own train."""
    stated = studies.splitter().splits(AS_STATED)
    aside = [
        "test" if "test" in (drawn, image.split, stated.get(image.listing.patient)) else used if used == "train" else ""
        for image, drawn, used in zip(studies.images, *_known_splits(studies, model, manifest), strict=True)
    ]
    images = [image for image, why in zip(studies.images, aside, strict=True) if not why]
    return replace(studies, images=images), {why: aside.count(why) for why in ("test", "train")}


def hold_out(studies: Studies, models: Sequence[tuple[Location, Manifest]]) -> tuple[Studies, list[str]]:
    """Every image with a split, and notes on how they got it. Without a split column, all is test that may be."""
    known = [_known_splits(studies, *model) for model in models]
    drawn, used = ([*map(_most_used, zip(*each, strict=True))] for each in zip(*known, strict=True))
    given = [own or image.split for own, image in zip(drawn, studies.images, strict=True)]
    stating = {image.listing.table for image, split in zip(studies.images, given, strict=True) if split}
    own_tables = {image.listing.table for image, own in zip(studies.images, drawn, strict=True) if own}
    images, left_out, moved, blank = [], list(studies.left_out), 0, 0
    for image, split, use in zip(studies.images, given, used, strict=True):
        if not image.patient_id and image.listing.table in own_tables:
            left_out.append(image.left_out(Reason.NO_PATIENT))
            continue
        blank += not split and image.listing.table in stating
        split = split or ("train" if image.listing.table in stating else "test")
        moved += _most_used([split, use]) != split
        images.append(image.in_split(_most_used([split, use])))

    notes, whose = [], "the model's" if len(models) == 1 else "a model's"
    if moved:
        notes.append(f"{moved:,} images are of {whose} own training or validation patients, and keep that split.")
    elif any(image.listing.table not in stating for image in images):
        notes.append("The table has no split column, so all its images are taken to be new to the model.")
    if blank:
        notes.append(f"{blank:,} images have a blank split, which counts as train.")
    return replace(studies, images=images, left_out=left_out), notes
