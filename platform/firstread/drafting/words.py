"""The words that drafts may use, beside each finding's phrase and each modifier's own name. Model-written."""

from collections.abc import Iterable

from firstread.lexicon import Finding
from firstread.lexicon.files import shipped
from firstread.lexicon.words import plural as plural_word


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GRAMMAR = _words(
    "there is are a an the of in at within and seen noted present identified demonstrated evident visualized visible "
    "appears appear"
)
DENIAL_GRAMMAR = _words("no not or nor negative for evidence findings signs areas focal")

# A synonym is left out where it is narrower than its finding: "empyema" is read as an effusion, but an effusion is not
# to be drafted as an empyema. "Normal" is only for the heart's size, since it would deny more than the labels say.
FINDING_WORDS = {
    finding: _words(text)
    for finding, text in {
        "airspace_disease": "air space",
        "aortic_calcification": "aorta calcified calcifications thoracic",
        "cardiomegaly": "heart cardiac silhouette size enlarged enlargement",
        "degenerative_change": "changes spine thoracic",
        "elevated_diaphragm": "diaphragm elevated",
        "emphysema": "emphysematous change changes lungs",
        "flattened_diaphragm": "diaphragm diaphragms hemidiaphragms flattened",
        "hyperinflation": "lungs hyperinflated hyperexpanded hyperexpansion",
        "mediastinal_widening": "mediastinum widened",
        "nodule": "pulmonary lung",
        "opacity": "pulmonary",
        "tortuous_aorta": "aorta tortuous thoracic",
    }.items()
}
DENIAL_WORDS = {
    "cardiomegaly": _words("normal limits"),
    "consolidation": _words("airspace air space alveolar pulmonary lung"),
    "pleural_effusion": _words("fluid"),
}
MODIFIER_WORDS = {
    value: _words(text)
    for value, text in {
        "left": "sided",
        "right": "sided",
        "bilateral": "bilaterally both bibasilar biapical",
        "apex": "apical apices lung",
        "base": "basilar basal bases lung",
        "hilum": "hilar perihilar",
        "lingula": "lingular",
        "lower_zone": "lung",
        "mid_zone": "lung midlung",
        "upper_zone": "lung",
        "mild": "mildly",
        "moderate": "moderately",
        "severe": "severely markedly marked",
        "diffuse": "diffusely",
    }.items()
}

STATEMENTS = {
    "aortic_calcification": "the aorta is calcified",
    "aortic_dilation": "the aorta is dilated",
    "cardiomegaly": "the heart is enlarged",
    "degenerative_change": "there are degenerative changes",
    "hyperinflation": "the lungs are hyperinflated",
    "interstitial_markings": "the interstitial markings are increased",
    "limited_study": "the study is limited",
    "low_lung_volumes": "lung volumes are low",
    "mediastinal_widening": "the mediastinum is widened",
    "postoperative_change": "there are postoperative changes",
    "rotation": "the patient is rotated",
    "tortuous_aorta": "the aorta is tortuous",
}
"""How radiologists state these findings, where "there is" with the finding's phrase would be stilted."""
SIGNS_OF = {
    "opacity": ("atelectasis", "pneumonia", "edema", "nodule", "mass", "fibrosis", "scarring"),
    "consolidation": ("pneumonia",),
    "infiltrate": ("pneumonia",),
    "airspace_disease": ("pneumonia", "edema"),
    "interstitial_markings": ("edema", "interstitial_lung_disease", "fibrosis"),
    "costophrenic_blunting": ("pleural_effusion",),
    "hyperinflation": ("emphysema", "copd"),
}
"""Where a sign and its cause are both present, they are one finding."""
ACCOMPANIED_BY = {
    "postoperative_change": ("sternotomy_wires", "surgical_clips", "prosthetic_valve"),
    "hyperinflation": ("flattened_diaphragm",),
    "low_lung_volumes": ("bronchovascular_crowding",),
    "cardiomegaly": ("vascular_congestion",),
}

PLACE_ADJECTIVES = {
    "apex": "apical",
    "base": "basilar",
    "hilum": "perihilar",
    "lingula": "lingular",
    "mediastinum": "mediastinal",
    "pleura": "pleural",
    "sternum": "sternal",
    "spine": "vertebral",
    **{
        place: place.replace("_", " ")
        for place in _words(
            "upper_lobe middle_lobe lower_lobe upper_zone mid_zone lower_zone retrocardiac rib clavicle"
        )
    },
}
PLACE_NAMES = {"svc": "superior vena cava", "retrocardiac": "retrocardiac region", "base": "lung base"}
SHORT_PLACES = {"bilateral basilar": "bibasilar", "bilateral apical": "biapical", "left lingular": "lingular"}
ADVERBS = {"mild": "mildly", "moderate": "moderately", "severe": "markedly", "diffuse": "diffusely"}

_COUNTABLE = _words(
    "abnormality bulla deformity dislocation effusion fracture granuloma hernia infiltrate lesion mass node nodule "
    "opacity pneumothorax sign study"
)


def are_several(modifiers: Iterable[str]) -> bool:
    return not {"bilateral", "multiple", "multifocal", "diffuse"}.isdisjoint(modifiers)


def is_plural(phrase: str) -> bool:
    irregular = tuple(shipped("cues")["plurals"].values())
    return phrase.endswith(irregular) or (phrase[-1] == "s" and not phrase.endswith(("ss", "is", "us")))


def is_countable(finding: Finding) -> bool:
    noun = finding.phrase.split()[-1]
    return noun in _COUNTABLE or (finding.is_equipment and noun != "hardware")


def plural(phrase: str) -> str:
    *first, noun = phrase.split()
    return phrase if is_plural(phrase) else " ".join([*first, plural_word(noun)])
