"""The frozen text encoder, by hub name or folder. It runs once for each text, never during training."""

import os
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from firstread.core.errors import FirstreadError
from firstread.lexicon.descriptions import Description
from firstread.settings.model import ModelSettings

MAX_TOKENS = 128
_BATCH = 32


class TextEncoder:
    def __init__(self, settings: ModelSettings, folder: Path | None = None) -> None:
        """`folder` holds a copy that `save` wrote, to load in place of the one that the settings name."""
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.settings = settings
        source = os.path.expanduser(folder or settings.text_encoder)  # noqa: PTH111
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            network, loaded = transformers.AutoModel.from_pretrained(
                source, dtype=torch.float32, output_loading_info=True
            )
            # transformers makes up a vocabulary or weights that it does not find.
            if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
                raise FirstreadError("it has no vocabulary")
            if any("pooler" not in name for name in loaded["missing_keys"]):
                raise FirstreadError("some of its weights are missing")
        except Exception as error:  # transformers, its tokenizers and the hub client each raise their own kinds
            cause = str(error).strip().partition("\n")[0]
            remedy = "Copy the model again." if folder else "Give a transformers encoder's name, or its folder."
            raise FirstreadError(f"The text encoder '{source}' could not be loaded ({cause}). {remedy}") from None
        self.network = network.eval()

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.network.save_pretrained(folder)

    @torch.no_grad()
    def encode(self, texts: Sequence[str]) -> Tensor:
        """One vector for each text, (N, T)."""
        # Texts of like length share a batch, since padding costs as much as words do.
        distinct, vectors = sorted(dict.fromkeys(texts), key=len), []
        for start in range(0, len(distinct), _BATCH):
            batch = distinct[start : start + _BATCH]
            tokens = self.tokenizer(batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
            states, mask = self.network(**tokens).last_hidden_state, tokens["attention_mask"][..., None]
            mean = self.settings.text_pooling == "mean"
            vectors.append((states * mask).sum(1) / mask.sum(1) if mean else states[:, 0])
        places = {text: place for place, text in enumerate(distinct)}
        return torch.cat(vectors)[[places[text] for text in texts]]

    def describe(self, descriptions: Sequence[Description]) -> Tensor:
        """The vectors of findings, (C, K, T)."""
        slots = self.settings.slots
        return self.encode([text for each in descriptions for text in each.texts()[:slots]]).unflatten(0, (-1, slots))
