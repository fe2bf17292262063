# Each loss weight moved in turn, on a small head over cached frozen features: a first look at real data, on a laptop.
search: one_at_a_time
preset: cpu
set:
  model.frozen_stages: 3
  pretrain.cached_views: 1
  pretrain.epochs: 3
  pretrain.alpha: 0.15
  pretrain.beta: 1.0
  pretrain.gamma: 0.1
space:
  pretrain.alpha: [0.0, 0.15, 1.0]
  pretrain.beta: [0.1, 1.0]
  pretrain.gamma: [0.0, 0.1, 1.0]
seeds: 2
repeat_best: 2
