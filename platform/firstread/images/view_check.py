"""Judges from pixels whether an image is a frontal chest radiograph, and whether it shows the whole of the lungs.

Small networks learn both from an archive's own films and from imitations made of them. The check keeps no film.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from firstread.core import storage
from firstread.core.errors import DamagedFile
from firstread.core.storage import Location
from firstread.images import imitations
from firstread.images.distance_check import Distances, as_network
from firstread.images.edges import THUMBNAIL_SIZE, Floats, describe, reduced
from firstread.images.film import FRONTAL_ONLY, Edge, Pixels, squash
from firstread.images.laterals import sorted_by_view
from firstread.images.lungs import lung_boxes
from firstread.images.network import Network

FILE = "view_check.safetensors"
MOST_FILMS = 2500
"""Of each view. More teach the check nothing further."""
LATERAL = f"By its pixels this is a lateral view; {FRONTAL_ONLY}"
LATERAL_OR_OTHER = f"By its pixels this is a lateral view, or no chest film; {FRONTAL_ONLY}"
"""A check that release 0.2.0 stored cannot tell which."""
UNFAMILIAR = (
    f"By its pixels this is another body part or view, unlike the chest films that the model knows; {FRONTAL_ONLY}"
)
TURNED = "By its pixels this chest film lies on its side or upside down. Turn it upright, and give it again."
INVERTED = "By its pixels this chest film is a negative, with dark bones. Export it with bright bones."

_CHESTS_A_FILM, _FEWEST_CHESTS, _MOST_CHESTS = 15, 400, 6000
# Real body parts come nearer to a chest than imitations do, so a film needs this share of the usual film's logit.
_MARGIN = 0.32
_PLAINLY = 2.0
"""The logit from which a network is taken to be sure."""


class Verdict(NamedTuple):
    refusal: str | None
    cut_off: tuple[Edge, ...] = ()
    """The edges of the image that cut into the lungs."""


@dataclass(frozen=True, eq=False)
class ViewCheck:
    frontals: Network | Distances
    """Positive for a frontal chest film."""
    laterals: Network | None
    """Positive for a lateral. None where the archive has too few."""
    cuts: Network | None
    """Positive for each Edge that cuts into the lungs. None in a check that release 0.2.0 stored."""

    @classmethod
    def fit(cls, frontals: Pixels, laterals: Pixels, start: "ViewCheck | None" = None) -> "ViewCheck":
        """Both are (N, S, S), from training patients. Tags may be missing or wrong, and `laterals` may be empty.

        With `start`, that check learns on from these films, and keeps what it knows of laterals if they hold none.
        """
        frontals, laterals = sorted_by_view(_thumbnails(frontals), _thumbnails(laterals))
        random = np.random.default_rng(0)
        count = int(np.clip(_CHESTS_A_FILM * len(frontals), _FEWEST_CHESTS, _MOST_CHESTS))
        lungs, order = lung_boxes(frontals, random), np.resize(random.permutation(len(frontals)), count)

        def described(images: Iterable[Floats]) -> Floats:
            return describe(np.array([imitations.exposed(image, random) for image in images]))

        images, cut = zip(*(imitations.chest(frontals[at], lungs[at], random) for at in order), strict=True)
        whole = [image for image, edges in zip(images, cut, strict=True) if not edges.any()]
        strangers = [imitations.not_a_chest(frontals[at], lungs[at], random) for at in order[: count * 2 // 3]]
        turned = [np.rot90(image, 1 + at % 3) for at, image in enumerate(whole[::3])]
        chests, others = described(images), described([*strangers, *turned, *(255 - image for image in whole[1::5])])

        by_side = start.laterals if start else None
        if len(laterals):
            sides = described(imitations.lateral(film, random) for film in random.choice(laterals, count // 5))
            by_side = _telling(sides, np.concatenate([chests[::2], others]), by_side)
            others = np.concatenate([others, sides])
        frontal = _telling(chests, others, start.frontals if start and isinstance(start.frontals, Network) else None)
        frontal.second_bias[0] -= _MARGIN * np.median(frontal.logits(describe(frontals)))
        return cls(frontal, by_side, Network.fit(chests, np.array(cut), start.cuts if start else None))

    def verdicts(self, pixels: Pixels) -> list[Verdict]:
        """For each of (N, S, S) images."""
        features = describe(pixels)
        cuts = self.cuts.logits(features) > 0 if self.cuts else np.zeros((len(pixels), len(Edge)), bool)
        return [
            Verdict(None, tuple(compress(Edge, cut))) if accepted else Verdict(self._cause(image))
            for image, accepted, cut in zip(pixels, self._accepts(features), cuts, strict=True)
        ]

    def refusals(self, pixels: Pixels) -> list[str | None]:
        return [verdict.refusal for verdict in self.verdicts(pixels)]

    def _accepts(self, features: Floats) -> NDArray[np.bool_]:
        """What was learnt of laterals may come from another archive, so it does not overrule a plain frontal."""
        return self.frontals.logits(features)[:, 0] > np.where(self._as_lateral(features) > 0, _PLAINLY, 0)

    def _as_lateral(self, features: Floats) -> Floats:
        return self.laterals.logits(features)[:, 0] if self.laterals else np.zeros(len(features), np.float32)

    def _cause(self, image: Pixels) -> str:
        """A film is called turned or inverted only if undoing that would have it read."""
        small = reduced(image)
        features = describe(np.array([*(np.rot90(small, turns) for turns in range(4)), 255 - small]))
        if self._as_lateral(features)[0] > _PLAINLY:
            return LATERAL_OR_OTHER if isinstance(self.frontals, Distances) else LATERAL
        accepted = self._accepts(features)
        return TURNED if accepted[1:4].any() else INVERTED if accepted[4] else UNFAMILIAR

    def save(self, folder: Location) -> None:
        parts = {name: part._asdict() for name, part in vars(self).items() if part}
        arrays = {f"{name}.{field}": array for name, part in parts.items() for field, array in part.items()}
        storage.write_bytes(storage.join(folder, FILE), save(arrays))

    @classmethod
    def load(cls, folder: Location) -> "ViewCheck":
        location = storage.join(folder, FILE)

        def network(name: str) -> Network | None:
            return (
                Network(*(arrays[f"{name}.{field}"] for field in Network._fields))
                if f"{name}.first" in arrays
                else None
            )

        try:
            arrays = load(storage.read_bytes(location))
            prefix = "" if "centres" in arrays else "frontals."
            frontals = network("frontals") or Distances(*(arrays[prefix + field] for field in Distances._fields))
            return cls(
                frontals, as_network(arrays["head"]) if "head" in arrays else network("laterals"), network("cuts")
            )
        except (SafetensorError, KeyError):
            raise DamagedFile(location, "Copy the folder again.") from None


def _thumbnails(films: Pixels) -> Pixels:
    chosen = films[:: max(1, -(-len(films) // MOST_FILMS))]
    return np.array([squash(film, THUMBNAIL_SIZE) for film in chosen], np.uint8).reshape(-1, *(THUMBNAIL_SIZE,) * 2)


def _telling(these: Floats, those: Floats, start: Network | None) -> Network:
    return Network.fit(np.concatenate([these, those]), np.arange(len(these) + len(those)) < len(these), start)
