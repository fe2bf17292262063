"""The aspect-query decoder: each of a finding's texts is a query that reads the image's patches."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstread.settings.model import ModelSettings


class QuickDropout(nn.Dropout):
    """On a CPU, torch draws a random number for each value, on one thread. This cuts four out of each number."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p and values.is_cpu):
            return super().forward(values)
        numbers = torch.empty(-(-values.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws, dropped = numbers.view(torch.int16)[: values.numel()].view(values.shape), round(self.p * 2**16)
        return values * (draws >= dropped - 2**15).to(values.dtype).mul_(2**16 / (2**16 - dropped))


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.drop = heads, QuickDropout(dropout)
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def forward(self, queries: Tensor, sources: Tensor, need_weights: bool = False) -> tuple[Tensor, Tensor | None]:
        """(B or 1, Q, d) reads (B, P, d). With `need_weights`, the weights averaged over heads come too: (B, Q, P)."""
        query = self.query(queries).unflatten(-1, (self.heads, -1)).transpose(1, 2).expand(sources.shape[0], -1, -1, -1)
        key, value = self.key_value(sources).unflatten(-1, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        dropout = self.drop.p if self.training else 0.0
        # A CPU's fused attention has no dropout, and what stands in for it computes in fp32.
        if need_weights or (dropout and query.is_cpu):
            each_head = (query * query.shape[-1] ** -0.5 @ key.mT).softmax(-1)
            read, weights = self.drop(each_head) @ value, each_head.mean(1) if need_weights else None
        else:
            read, weights = functional.scaled_dot_product_attention(query, key, value, dropout_p=dropout), None
        return self.output(read.transpose(1, 2).flatten(2)), weights


class DecoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings, across_findings: bool, hidden: int, inner_dropout: float) -> None:
        super().__init__()
        width, self.across_findings = settings.width, across_findings
        self.among_queries = Attention(width, settings.heads, inner_dropout)
        self.over_patches = Attention(width, settings.heads, inner_dropout)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, hidden), nn.ReLU(), QuickDropout(inner_dropout), nn.Linear(hidden, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.drop = nn.Dropout(settings.dropout)

    def attend_to_queries(self, queries: Tensor) -> Tensor:
        """Self-attention on (B, C, K, d): among all queries, or within each finding."""
        groups = self.norms[0](queries.flatten(1, 2) if self.across_findings else queries.flatten(0, 1))
        return queries + self.drop(self.among_queries(groups, groups)[0]).view_as(queries)

    def attend_to_patches(self, queries: Tensor, patches: Tensor, need_weights: bool) -> tuple[Tensor, Tensor | None]:
        flat = queries.flatten(1, 2)
        read, weights = self.over_patches(self.norms[1](flat), patches, need_weights)
        flat = flat + self.drop(read)
        flat = flat + self.drop(self.feed_forward(self.norms[2](flat)))
        return flat.unflatten(1, queries.shape[1:3]), weights


class Decoder(nn.Module):
    def __init__(self, settings: ModelSettings, *, across_findings: bool, hidden: int, inner_dropout: float) -> None:
        """`hidden` is the feed-forward's width. `inner_dropout` acts on it and on the attention weights."""
        super().__init__()
        self.dropout = settings.dropout
        self.layers = nn.ModuleList(
            DecoderLayer(settings, across_findings, hidden, inner_dropout) for _ in range(settings.layers)
        )
        self.norm = nn.LayerNorm(settings.width)

    def forward(
        self, queries: Tensor, patches: Tensor, asked: Tensor | None = None, need_weights: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        """Queries (B or 1, C, K, d) read patches (B, P, d), giving (B, C, K, d) and the mean attention (B, C, K, P).

        With `asked`, (B, S) indices of findings, each image gets only its own S findings.
        """
        maps = []
        for depth, layer in enumerate(self.layers):
            assert isinstance(layer, DecoderLayer)
            queries = layer.attend_to_queries(queries)
            if depth == 0 and asked is not None:
                queries = functional.embedding(asked, queries[0].flatten(1)).unflatten(2, queries.shape[2:])
            queries, weights = layer.attend_to_patches(queries, patches, need_weights)
            if weights is not None:
                maps.append(weights)
        queries = self.norm(queries)
        # Whole queries are dropped, so that no score leans on a single aspect.
        kept = functional.dropout(torch.ones_like(queries[..., :1]), self.dropout, self.training)
        attention = (sum(maps[1:], maps[0]) / len(maps)).unflatten(1, queries.shape[1:3]) if maps else None
        return queries * kept, attention
