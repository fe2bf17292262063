"""Several tables as one set of studies: the patients and images that they share, and their sites."""

from collections import Counter, defaultdict
from dataclasses import replace

from firstread.core.errors import FirstreadError
from firstread.datasets.label_cells import UNCERTAIN
from firstread.datasets.splits import Listing, leak, row_name
from firstread.datasets.studies import Studies, StudyImage
from firstread.images import View

OTHER_SITES = "(other)"
_MOST_SITES, _LEAST_PATIENTS = 12, 10


def mixed(parts: list[Studies]) -> Studies:
    """One of `parts` for each table. An image that several list is one image, with what all of them say."""
    notes = [note for part in parts for note in part.notes]
    if len(parts) > 1:
        parts, shared = _with_patients_told_apart(parts)
        notes.append(shared)
    images: dict[str, StudyImage] = {}
    for image in (image for part in parts for image in part.images):
        images[image.location] = _merged(images[image.location], image) if image.location in images else image
    listings = [listing for part in parts for listing in part.listings]
    # A split stated by a table without patient ids holds for the patient whom another table names.
    listings += [
        own.listing._replace(patient_id=merged.patient_id, site=merged.listing.site)
        for part in parts
        for own in part.images
        if len((merged := images[own.location]).tables) > 1
    ]
    return Studies(
        tables=[table for part in parts for table in part.tables],
        images=_with_scorable_sites(list(images.values())),
        listings=listings,
        left_out=[row for part in parts for row in part.left_out],
        image_bytes=sum(part.image_bytes for part in parts),
        notes=notes,
    )


def _with_patients_told_apart(parts: list[Studies]) -> tuple[list[Studies], str]:
    """Equal ids are one patient, unless each table that has the id names other sites for it."""
    seen: dict[str, dict[int, list[StudyImage]]] = defaultdict(lambda: defaultdict(list))
    for place, part in enumerate(parts):
        for image in part.images:
            seen[image.patient_id][place].append(image)
    shared = {name: by_table for name, by_table in seen.items() if name and len(by_table) > 1}
    site_of: dict[tuple[int, str], str] = {}
    for name, by_table in shared.items():
        sites = {place: {image.cells.get("site", "") for image in images} for place, images in by_table.items()}
        if all(len(named) == 1 and "" not in named for named in sites.values()):
            site_of |= {(place, name): site for place, (site,) in sites.items()}
        _check_sex([(site_of.get((at, name), ""), image) for at, images in by_table.items() for image in images])
    apart = sum(len({site_of.get((place, name)) for place in by_table}) > 1 for name, by_table in shared.items())

    def told_apart(place: int, part: Studies) -> Studies:
        def placed(listing: Listing) -> Listing:
            return listing._replace(site=site_of.get((place, listing.patient_id), ""))

        part = part.mapped(lambda image: replace(image, listing=placed(image.listing)))
        return replace(part, listings=[*map(placed, part.listings)])

    note = f"The tables share {len(shared):,} patient ids"
    note += (
        f"; their site columns tell {apart:,} of these apart."
        if apart
        else ", and each of these ids counts as one patient."
    )
    parts = [told_apart(place, part) for place, part in enumerate(parts)] if site_of else parts
    return parts, note if shared else "The tables share no patient id."


def _check_sex(images: list[tuple[str, StudyImage]]) -> None:
    """The images of one id, each with the site that tells it apart. A table may disagree with itself."""
    first: dict[tuple[str, str, str], Listing] = {}
    for site, image in images:
        if (sex := image.cells.get("sex", "")[:1].upper()) in ("F", "M"):
            first.setdefault((site, image.listing.table, sex), image.listing)
    for (site, table, sex), listing in first.items():
        for (other_site, other_table, other_sex), other in first.items():
            if (
                site == other_site
                and table != other_table
                and sex != other_sex
                and (site, table, other_sex) not in first
            ):
                raise FirstreadError(
                    f"The patient of {row_name(table, listing.row)} has the id of {row_name(other_table, other.row)}, "
                    "but another sex. If these are two hospitals' patients, give both tables a site column."
                )


def _merged(first: StudyImage, later: StudyImage) -> StudyImage:
    if first.split and later.split and first.split != later.split:
        raise leak("image", first.listing, later.listing)
    if first.patient_id and later.patient_id and first.patient_id != later.patient_id:
        raise FirstreadError(
            f"The image of {row_name(first.listing.table, first.listing.row)} belongs to another patient in "
            f"{row_name(later.listing.table, later.listing.row)}. A patient needs the same id in every table."
        )
    named = first if first.patient_id else later
    # Where a folder stands for the site, it is that of the table which says more.
    at_home = first if first.cells.get("site") or first.report is not None or first.labels else later
    disputed = {name: UNCERTAIN for name, value in first.labels.items() if later.labels.get(name, value) != value}
    return StudyImage(
        location=first.location,
        listing=first.listing._replace(
            patient_id=named.patient_id, site=named.listing.site, split=first.split or later.split
        ),
        tables=first.tables + later.tables,
        study_id=(later if first.report is None and later.report is not None else named).study_id,
        site=first.cells.get("site") or later.cells.get("site") or at_home.site,
        view=later.view if first.view is View.UNKNOWN else first.view,
        report=first.report or (first.report if later.report is None else later.report),
        labels={**first.labels, **later.labels, **disputed},
        boxes=list(dict.fromkeys(first.boxes + later.boxes)),
        masks=list(dict.fromkeys(first.masks + later.masks)),
        cells=later.cells | {name: text for name, text in first.cells.items() if text or name not in later.cells},
    )


def _with_scorable_sites(images: list[StudyImage]) -> list[StudyImage]:
    """A site column's rare values are pooled, since they may identify a patient. A lone site needs no name."""
    patients = Counter(site for site, _ in {(image.site, image.patient_id or image.location) for image in images})
    by_size = sorted(patients, key=lambda site: (-patients[site], site))
    kept = {site for site in by_size[:_MOST_SITES] if patients[site] >= _LEAST_PATIENTS}
    for image in images:
        if image.site not in kept and image.cells.get("site"):
            image.site = OTHER_SITES
    if len({image.site for image in images}) == 1:
        for image in images:
            image.site = ""
    return images
