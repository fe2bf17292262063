"""A study's image with its regions, as training and scoring both see it."""

from typing import NamedTuple

import numpy as np

from firstread.core.errors import FirstreadError, RefusedImage
from firstread.datasets.annotations import Region
from firstread.datasets.files import REASON_FOR_VIEW
from firstread.datasets.splits import row_name
from firstread.datasets.studies import UNNAMED, StudyImage
from firstread.datasets.targets import Box
from firstread.images import Film, View, load_film


class DecodedImage(NamedTuple):
    film: Film
    view: View
    regions: dict[str, Region]
    """The union of each finding's boxes and masks, in the frame of the film's pixels."""


def decode_image(image: StudyImage, size: int, region_side: int, *, children: bool) -> DecodedImage:
    """Raises RefusedImage, but not for another view, which is the caller's to pass over."""
    film = load_film(image.location, size, any_view=True, children=children)
    # The Reader refuses a file tagged as lateral whatever a table says.
    view = film.view if film.view in REASON_FOR_VIEW or image.view is View.UNKNOWN else image.view
    try:
        drawn = [(mask.finding or UNNAMED, mask.load(image.location, region_side, film)) for mask in image.masks]
    except FirstreadError as error:
        raise RefusedImage(str(error)) from None
    regions: dict[str, Region] = {}
    for finding, mask in drawn + [(box.finding, _box_mask(box, image, film, region_side)) for box in image.boxes]:
        regions[finding] = mask | regions.get(finding, False)
    return DecodedImage(film, view, regions)


def _box_mask(box: Box, image: StudyImage, film: Film, side: int) -> Region:
    """The pixels whose centres are in the box, and always the one at its own centre."""
    if not (0 <= box.x + box.width / 2 < film.width and 0 <= box.y + box.height / 2 < film.height):
        raise FirstreadError(
            f"A box for the image of {row_name(image.listing.table, image.listing.row)} lies outside its {film.width} "
            f"x {film.height} pixels. Boxes are in pixels of the image as given; scale them if the images were resized."
        )
    first, last = film.from_image([(box.x, box.y), (box.x + box.width, box.y + box.height)]) * side
    middle, reach = ((first + last) / 2).clip(0, side), np.maximum((last - first) / 2, 0.5)
    across, down = np.abs(np.arange(side) + 0.5 - middle[:, None]) <= reach[:, None]
    return np.outer(down, across)
