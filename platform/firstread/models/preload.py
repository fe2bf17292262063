"""Finding out before any work is done whether a run's pretrained encoders can be had."""

from firstread.models.encoders import create_backbone
from firstread.models.encoders.text import TextEncoder
from firstread.models.ffl.pyramid import PyramidNetwork
from firstread.settings import Settings


def check_encoders(settings: Settings, *, pretraining: bool = True) -> list[str]:
    """Load each pretrained encoder that the settings need, which leaves it in the hub's cache, and name them.

    Without `pretraining`, only the fine-label stage's: a run that continues from a model has the others already.
    """
    model, labels, names = settings.model, settings.labels, []
    if labels.network == "pyramid":
        PyramidNetwork(1, labels.vgg, labels.resnet)
        names += [labels.vgg, labels.resnet]
    if pretraining:
        create_backbone(model)
        TextEncoder(model).encode(["The lungs are clear."])
        names += [model.backbone, model.text_encoder]
    return list(dict.fromkeys(names))
