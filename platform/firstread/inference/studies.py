"""One record for a study, from the readings of its images. No torch."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from firstread.core.records import Call, ListedImage, Reading
from firstread.images.film import FRONTAL_ONLY
from firstread.images.loading import TAGGED_LATERAL
from firstread.images.tags import Tags
from firstread.images.view_check import LATERAL, LATERAL_OR_OTHER

Item = TypeVar("Item")
LISTED_LATERAL = f"This is a lateral view, by its table; {FRONTAL_ONLY}"


def study_key(tags: Tags) -> tuple[str, str] | None:
    """What the files of one study share. Anonymisers reuse UIDs, so the patient is part of it."""
    study = tags.study_uid or tags.accession_number
    return (study, tags.patient_id) if study else None


def present_findings(reading: Reading) -> list[str]:
    """Likeliest first."""
    scores = reading.findings or {}
    present = (name for name, score in scores.items() if score.call is Call.PRESENT)
    return sorted(present, key=lambda name: -scores[name].probability)


def study_image(reading: Reading) -> ListedImage:
    if reading.status == "ok":
        return ListedImage(reading.image, "frontal", ids=reading.ids)
    lateral = reading.reason in (TAGGED_LATERAL, LISTED_LATERAL, LATERAL, LATERAL_OR_OTHER)
    return ListedImage(reading.image, "lateral" if lateral else "other", reading.reason, reading.ids)


def _concern(reading: Reading) -> tuple[object, ...]:
    present = present_findings(reading)
    top = max((score.probability for score in (reading.findings or {}).values()), default=0)
    # The last two only make the choice independent of the order of arrival.
    uid = reading.ids.instance_uid if reading.ids else ""
    return bool(present), reading.urgency or 0, len(present), reading.abnormal or 0, top, uid, reading.image


def leading_place(readings: Sequence[Reading]) -> int:
    """Which image speaks for the study: the most worrying frontal film, or else the one most likely meant as such."""
    places = range(len(readings))
    if read := [place for place in places if readings[place].status == "ok"]:
        return max(read, key=lambda place: _concern(readings[place]))
    return min(places, key=lambda place: study_image(readings[place]).role == "lateral")


def leading_first(items: Sequence[Item], readings: Sequence[Reading]) -> list[Item]:
    """An item for each reading, such as its path, with that of the leading image moved to the front."""
    leading = leading_place(readings)
    return [items[leading], *items[:leading], *items[leading + 1 :]]


def study_reading(readings: Sequence[Reading]) -> Reading:
    """It is refused only if no image was read. What the other images hold, or hide, becomes a warning."""
    leading, images = readings[leading_place(readings)], [study_image(reading) for reading in readings]
    if leading.status == "refused":
        only_laterals = all(image.role == "lateral" for image in images)
        reason = f"The study has no frontal film. {leading.reason}" if only_laterals else leading.reason
        return replace(leading, reason=reason, images=images)
    warnings = list(leading.warnings or ())
    if (frontals := sum(image.role == "frontal" for image in images)) > 1:
        warnings.append(f"The study has {frontals} frontal films. This is the reading of the most worrying one.")
        elsewhere = {name for reading in readings for name in present_findings(reading)}
        if names := sorted(elsewhere - set(present_findings(leading))):
            warnings.append(f"Called present only on another of them: {', '.join(names).replace('_', ' ')}.")
    unread = (image.reason for image in images if image.role == "other")
    warnings += [f"Another image of the study was not read. {reason}" for reason in dict.fromkeys(unread)]
    abnormal, urgency = _highest(each.abnormal for each in readings), _highest(each.urgency for each in readings)
    return replace(leading, warnings=warnings, abnormal=abnormal, urgency=urgency, images=images)


def _highest(probabilities: Iterable[float | None]) -> float | None:
    return max((each for each in probabilities if each is not None), default=None)


def without_heat_maps(reading: Reading) -> Reading:
    if reading.findings is None:
        return reading
    return replace(reading, findings={name: replace(score, heat_map=None) for name, score in reading.findings.items()})
