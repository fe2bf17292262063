"""Readings that are known beforehand, and a model that gives them by a file's name."""

import numpy as np
from msgspec.structs import replace
from tests.images.files import picture_file

from firstread.core.records import Call, DraftSentence, FindingScore, Reading, Suggestion
from firstread.service.decoding import preview_png
from firstread.service.replies import Reply, json_reply, replying

MARKUP = "<img src=x onerror=alert(1)>"
WIDE = picture_file(np.tile(np.arange(200, dtype=np.uint8), (200, 2)))


def score(probability, call, row=0, column=0, calibrated=True):
    grid = np.zeros((4, 4))
    grid[row, column] = 1
    peak, aspects = (100 * column + 50, 50 * row + 25), {"border": 0.25, "fluid": 0.75}
    return FindingScore(probability, Call(call), calibrated, True, peak, aspects, grid.tolist())


def sentence(section, text, *labels):
    return DraftSentence(section, text, [f"anatomical_finding|{label}" for label in labels])


ABNORMAL = Reading(
    "film",
    "ok",
    size=(400, 200),
    model="known",
    findings={
        "opacity": score(0.4, "indeterminate"),
        "cardiomegaly": score(0.9, "present", 1, 1),
        "pleural_effusion": replace(score(0.8, "present", 3, 3), places={"left": 0.7, "right": 0.1}),
        "atelectasis": score(0.3, "indeterminate", 2, 0),
        "consolidation": score(0.01, "absent"),
        "pneumothorax": score(0.7, "not_assessed", calibrated=False),
        "edema": score(0.1, "not_assessed", calibrated=False),
        "nodule": score(0.2, "not_assessed"),
    },
    labels=["anatomical_finding|yes|cardiomegaly", "anatomical_finding|yes|pleural_effusion|left"],
    report="FINDINGS: The heart is enlarged. No consolidation. There is a left effusion.\n"
    "IMPRESSION: Left effusion.\nNot assessed: pulmonary edema, pneumothorax.",
    sentences=[
        sentence("findings", "The heart is enlarged.", "yes|cardiomegaly"),
        sentence("findings", "No consolidation.", "no|consolidation"),
        sentence("findings", "There is a left effusion.", "yes|pleural_effusion|left"),
        sentence("impression", "Left effusion.", "yes|pleural_effusion|left"),
        sentence("impression", "Not assessed: pulmonary edema, pneumothorax."),
    ],
    suggestions=[Suggestion("atelectasis", 0.3, "There is right atelectasis.")],
    not_assessed=["nodule", "edema", "pneumothorax"],
    warnings=[MARKUP],
    abnormal=0.95,
    urgency=0.81,
)
QUIET = replace(
    ABNORMAL,
    findings={f"other_{n}": score(0.3, "absent") for n in range(13)} | {"atelectasis": score(0.2, "indeterminate")},
    labels=[],
    report="FINDINGS: None of the assessed findings is detected.\nIMPRESSION: No acute disease.",
    sentences=[
        sentence("findings", "None of the assessed findings is detected."),
        sentence("impression", "No acute disease.", "no|consolidation"),
    ],
    warnings=[],
    abnormal=0.2,
    urgency=0.03,
)
TEMPLATED = replace(
    ABNORMAL,
    labels=[],
    report="COMPARISON: [None.]\n\nFINDINGS:\nHeart: [***]\nLungs: Pulmonary edema cannot be excluded.\n"
    "Pleura: [No pleural effusion.]\n\nIMPRESSION: Pulmonary edema cannot be excluded.",
    sentences=[
        sentence("findings", "[***]"),
        sentence("findings", "Pulmonary edema cannot be excluded.", "maybe|edema"),
        sentence("findings", "[No pleural effusion.]"),
        sentence("impression", "Pulmonary edema cannot be excluded.", "maybe|edema"),
    ],
    suggestions=[
        Suggestion("edema", 0.4, "There is pulmonary edema."),
        Suggestion("pleural_effusion", 0.35, "There is a pleural effusion."),
        *ABNORMAL.suggestions,
    ],
    urgency=0.5,
    unchecked=["urgency", "edema"],
)
REFUSED = Reading("film", "refused", "This is a CT image.", model="known")


class KnownModel:
    model_id = "known"

    def __init__(self):
        self.readings = {"abnormal": ABNORMAL, "quiet": QUIET, "templated": TEMPLATED, "refused": REFUSED}

    async def card(self):
        return json_reply({"id": self.model_id, "synthetic": False})

    @replying
    async def preview(self, content):
        return Reply(200, preview_png(content), "image/png")

    async def read(self, upload):
        reading = replace(self.readings.get(upload.name, ABNORMAL), image=upload.name)
        if upload.describe:
            described = dict.fromkeys(upload.describe, score(0.5, "not_assessed", calibrated=False))
            reading = replace(reading, findings=reading.findings | described)
        return json_reply(reading, 200 if reading.status == "ok" else 422)
