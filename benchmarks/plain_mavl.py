"""The baseline for speed: MAVL as published, from stock modules, eager, in fp32, with random weights and texts."""

import timm
import torch
from torch import nn
from torch.nn import functional

FINDINGS, SLOTS, POSITIONS, WIDTH, TEXT_WIDTH = 75, 9, 51, 256, 768


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.among_queries, self.over_patches = (nn.MultiheadAttention(WIDTH, 4, dropout=0.1) for _ in range(2))
        self.feed_forward = nn.Sequential(nn.Linear(WIDTH, 1024), nn.ReLU(), nn.Dropout(0.1), nn.Linear(1024, WIDTH))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(3))
        self.drop = nn.Dropout(0.1)

    def forward(self, queries, patches):
        normed = self.norms[0](queries)
        queries = queries + self.drop(self.among_queries(normed, normed, normed, need_weights=True)[0])
        read, weights = self.over_patches(self.norms[1](queries), patches, patches, need_weights=True)
        queries = queries + self.drop(read)
        return queries + self.drop(self.feed_forward(self.norms[2](queries))), weights


class PlainMavl(nn.Module):
    def __init__(self):
        super().__init__()
        self.backbone = timm.create_model("resnet50", features_only=True, out_indices=[3])
        self.project_patches = nn.Sequential(nn.Conv2d(1024, 1024, 1), nn.PReLU(), nn.Conv2d(1024, WIDTH, 1))
        self.pool_positions = nn.Parameter(torch.randn(197, 1, 1024) / 32)
        self.pool = nn.MultiheadAttention(1024, 8)
        self.pool.out_proj = nn.Linear(1024, WIDTH)
        self.project_texts = nn.Linear(TEXT_WIDTH, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(4))
        self.norm, self.drop = nn.LayerNorm(WIDTH), nn.Dropout1d(0.1)
        self.classifier = nn.Linear(SLOTS * WIDTH, 2)
        self.locate = nn.Conv1d(WIDTH, TEXT_WIDTH, SLOTS, stride=SLOTS)
        self.log_scale = nn.Parameter(torch.full((SLOTS,), 1 / 0.07).log())
        self.register_buffer("texts", torch.randn(FINDINGS * SLOTS, TEXT_WIDTH))
        self.register_buffer("positions", torch.randn(POSITIONS, TEXT_WIDTH))

    def forward(self, images):
        (maps,) = self.backbone(images)
        patches = self.project_patches(maps).flatten(2).permute(2, 0, 1)
        tokens = maps.flatten(2).permute(2, 0, 1)
        tokens = torch.cat([tokens.mean(0, keepdim=True), tokens]) + self.pool_positions
        pooled = self.pool(tokens, tokens, tokens, need_weights=False)[0][0]
        texts = self.project_texts(self.texts)
        queries, attention = texts[:, None].repeat(1, len(images), 1), []
        for layer in self.layers:
            queries, weights = layer(queries, patches)
            attention.append(weights)
        decoded = self.drop(self.norm(queries).transpose(0, 1))
        features = decoded.reshape(len(images), FINDINGS, SLOTS * WIDTH)
        cosines = functional.normalize(pooled, dim=1) @ functional.normalize(texts, dim=1).T
        return {
            "logits": self.classifier(features),
            "cosines": cosines.unflatten(1, (FINDINGS, SLOTS)),
            "positions": self.locate(decoded.transpose(1, 2)).transpose(1, 2) @ self.positions.T,
            "aspects": (features * self.classifier.weight[1]).unflatten(2, (SLOTS, WIDTH)).sum(-1),
            "attention": attention,
        }

    def loss(self, images, truth):
        """`truth` is (B, 75), of 1, 0 and -1."""
        outputs, present = self(images), truth == 1
        supervised = functional.cross_entropy(outputs["logits"].flatten(0, 1), truth.flatten(), ignore_index=-1)
        scores = outputs["cosines"] * self.log_scale.exp()
        contrastive = -((scores.log_softmax(1) + scores.log_softmax(0)) * present[..., None]).mean()
        drawn = outputs["positions"][present]
        drawn = drawn.gather(1, torch.rand_like(drawn).topk(8).indices)
        return 0.1 * contrastive + supervised - drawn.log_softmax(1)[:, 0].mean()
