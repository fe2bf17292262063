"""Tiny image encoders with random weights, in folders as their libraries save them."""

import json

import timm
import torch
import transformers
from safetensors.torch import save_file

MEAN, STD = 0.53, 0.26
TIMM = {
    "resnet": ("resnet18", {"layers": [1, 2, 1, 1], "channels": [8, 8, 16, 16]}),
    "densenet": ("densenet121", {"growth_rate": 4, "block_config": [2, 2, 2, 2]}),
    "convnext": ("convnext_atto", {"depths": [1, 1, 2, 1], "dims": [8, 8, 16, 16]}),
    "swin": ("swin_tiny_patch4_window7_224", {"embed_dim": 6, "depths": [1, 2, 1, 1], "num_heads": [1, 2, 2, 2]}),
    "vit": ("vit_small_patch14_reg4_dinov2", {"embed_dim": 12, "depth": 6, "num_heads": 2, "in_chans": 1}),
    "dinov3": ("vit_small_patch16_dinov3", {"embed_dim": 16, "depth": 6, "num_heads": 2}),
}
_TOKENS = {"hidden_size": 16, "num_hidden_layers": 6, "num_attention_heads": 2, "intermediate_size": 32}
TRANSFORMERS = {
    "rad-dino": ("dinov2", _TOKENS | {"patch_size": 14, "image_size": 518}),
    "hf-dinov3": ("dinov3_vit", _TOKENS | {"num_register_tokens": 4}),
    "hf-vit": ("vit", _TOKENS | {"num_channels": 1}),
    "hf-mae": ("vit_mae", _TOKENS),
    "hf-siglip": ("siglip", {"vision_config": _TOKENS, "text_config": _TOKENS}),
    "hf-swin": ("swin", {"embed_dim": 6, "depths": [1, 2, 1, 1], "num_heads": [1, 2, 2, 2]}),
    "hf-convnext": ("dinov3_convnext", {"depths": [1, 1, 2, 1], "hidden_sizes": [8, 8, 16, 16]}),
}


def save_encoder(name, folder):
    """Returns the network that was saved."""
    torch.manual_seed(0)
    folder.mkdir(parents=True)
    if name in TIMM:
        architecture, arguments = TIMM[name]
        network = timm.create_model(architecture, **arguments)
        inputs = network.pretrained_cfg | {"mean": [MEAN] * 3, "std": [STD] * 3}
        config = {"architecture": architecture, "model_args": arguments, "pretrained_cfg": inputs}
        (folder / "config.json").write_text(json.dumps(config))
        save_file(network.state_dict(), folder / "model.safetensors")
    else:
        model_type, arguments = TRANSFORMERS[name]
        network = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(model_type, **arguments))
        network.save_pretrained(folder)
        transformers.BitImageProcessor(image_mean=[MEAN] * 3, image_std=[STD] * 3).save_pretrained(folder)
    return network.eval()
