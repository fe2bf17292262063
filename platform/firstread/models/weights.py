"""How a network is stored: its weights, and an outline from which to build it again."""

from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import nn

from firstread.core.errors import FirstreadError

WEIGHTS, OUTLINE = "weights.safetensors", "network.json"


class WrongWeights(FirstreadError):
    """A file's weights are not those of the network that its outline describes."""


def save_weights(module: nn.Module, path: Path) -> None:
    save_file({name: tensor.cpu().contiguous() for name, tensor in module.state_dict().items()}, path)


def load_weights(module: nn.Module, path: Path) -> None:
    weights = load_file(path)
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise WrongWeights(f"{path.name} does not fit the network that is described beside it.") from error
