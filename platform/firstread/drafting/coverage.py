"""All that a reader takes a template's sentence to deny, which is often more than its labels. Model-written words."""

import re
from typing import NamedTuple

from firstread.core.records import Status
from firstread.drafting.labels import denied_with, is_incidental
from firstread.drafting.words import DENIAL_GRAMMAR, DENIAL_WORDS, FINDING_WORDS, GRAMMAR
from firstread.lexicon import Finding, Lexicon
from firstread.lexicon.findings import PATHOLOGY
from firstread.reports import Labeller

_REGION_WORDS = {
    "devices": "lines?|tubes?|devices?|hardware|support|apparatus|catheters?",
    "heart": "heart|cardiac|cardiomediastin\\w+|cardiovascular",
    "mediastinum": "mediastin\\w+|cardiomediastin\\w+|hil(a|ar|um)|aort(a|ic)|trachea",
    "lungs": "lungs?|parenchym\\w+|pulmonary(?= (abnormalit|disease|process|finding))",
    "pleura": "pleura[el]?|costophrenic",
    "diaphragm": "(hemi)?diaphragms?|abdomen|abdominal",
    "bones": "bones?|bony|osseous|(musculo)?skelet\\w+|msk|spine|ribs?",
    "soft tissues": "soft|tissues?|wall",
}
_REGION_OF = {
    **dict.fromkeys(("mediastinum", "hilum", "aorta", "trachea"), "mediastinum"),
    **dict.fromkeys(("pleura", "costophrenic_angle"), "pleura"),
    **dict.fromkeys(("diaphragm", "abdomen"), "diaphragm"),
    **dict.fromkeys(("bone", "spine", "shoulder"), "bones"),
    "heart": "heart",
    "lung": "lungs",
}
_NORMAL = re.compile(r"\b(normal|unremarkable|clear|intact|negative(?! for)|wnl|sharp|midline)\b")
_ANYTHING = re.compile(r"\b(abnormalit|disease|process|patholog|findings?\b(?! (of|to)))")
_ONE_ASPECT = re.compile(
    r"\b(size|silhouettes?|contours?|shadow|width|ratio|volumes?|vascula\w+|angles?|sulci|midline|hil(a|ar|um))\b"
)
_ACUTE = re.compile(r"\b(acute|active)\b")
_INFLATION = re.compile(r"expan|inflat|aerat|volume|normal|unremarkable")
_OF_INFLATION = {"hyperinflation", "low_lung_volumes", "bronchovascular_crowding", "emphysema", "copd"}
# These add nothing to a denial, or only narrow it.
_HARMLESS = GRAMMAR | DENIAL_GRAMMAR
_HARMLESS |= set(
    "normal unremarkable clear sharp midline negative limits none without size silhouette silhouettes contour contours "  # noqa: SIM905
    "shadow width angles acute large significant sizable definite displaced suspicious free pulmonary both bilaterally "
    "under below beneath well expanded inflated aerated".split()
)


class Coverage(NamedTuple):
    denies: tuple[str, ...] = ()
    """The findings that the labeller reads it as denying."""
    vague: frozenset[str] = frozenset()
    """Of those, the ones that only stand for a normal organ."""
    covers: frozenset[str] = frozenset()
    """Every finding that must be absent for it to be true."""
    regions: frozenset[str] = frozenset()
    is_blanket: bool = False
    """It calls a whole region normal, or the whole chest."""
    is_understood: bool = False
    """Nothing in it goes beyond `covers`."""


def region_of(finding: Finding) -> str:
    if finding.is_equipment:
        return "devices"
    return _REGION_OF.get(finding.location, "soft tissues" if finding.type in PATHOLOGY else "technique")


def absent_from_clear_lungs(lexicon: Lexicon) -> list[str]:
    return [name for name, each in lexicon.findings.items() if region_of(each) == "lungs" and name not in _OF_INFLATION]


def regions_named(text: str) -> set[str]:
    return {region for region, words in _REGION_WORDS.items() if re.search(rf"\b({words})\b", text.lower())}


def coverage_of(heading: str, sentence: str, labeller: Labeller) -> Coverage:
    lexicon, text = labeller.lexicon, f"{heading}{sentence}"
    report = labeller.label(text)
    denials = [mention for mention in report.findings if mention.status is Status.ABSENT]
    denies = tuple(dict.fromkeys(mention.finding for mention in sorted(denials, key=lambda mention: mention.span)))
    covers = {name for finding in denies for name in denied_with(finding, lexicon)}

    # "Airspace disease" names one finding, where "no disease" denies them all.
    plain = rest = sentence.lower()
    for name in denies:
        rest = rest.replace(lexicon.findings[name].phrase.lower(), "")
    denies_anything = bool(_ANYTHING.search(rest))
    subject = regions_named(rest) or regions_named(heading)
    is_normal = bool(_NORMAL.search(rest))
    is_blanket = report.normal or denies_anything or (is_normal and not _ONE_ASPECT.search(f"{heading.lower()} {rest}"))
    named_regions = {region_of(lexicon.findings[name]) for name in denies}
    whole = set()
    if is_blanket and (subject or report.normal):
        regions = subject | ({"lungs"} if report.normal else set()) if subject else set(_REGION_WORDS) - {"devices"}
        whole = {
            name
            for name, finding in lexicon.findings.items()
            if region_of(finding) in regions
            and not (_ACUTE.search(plain) and is_incidental(name, lexicon))
            and (name not in _OF_INFLATION or not subject or _INFLATION.search(plain))
        }

    spoken_of = " ".join(text[slice(*mention.span)] for mention in denials).lower()
    known = _HARMLESS.union(
        re.findall(r"\w+", spoken_of),
        *(table.get(name, ()) for name in denies for table in (FINDING_WORDS, DENIAL_WORDS)),
    )
    accounted = named_regions | {region_of(lexicon.findings[name]) for name in whole}
    is_understood = (
        bool(denials)
        and len(denials) == len(report.findings)
        and not denies_anything
        and (subject if is_normal else regions_named(rest)) <= accounted
        and all(word in known or regions_named(word) for word in re.findall(r"\w+", plain))
    )
    vague = frozenset(name for name in denies if is_blanket and lexicon.descendants(name))
    every = frozenset(covers | whole)
    return Coverage(denies, vague, every, frozenset(subject | named_regions), bool(whole), is_understood)
