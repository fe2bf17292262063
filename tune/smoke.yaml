# Varies each loss weight once, with short training: a check of the machinery in a few minutes, not a result.
search: one_at_a_time
set:
  pretrain.epochs: 2
  pretrain.alpha: 0.1
  pretrain.beta: 1.0
  pretrain.gamma: 1.0
space:
  pretrain.alpha: [0.1, 1.0]
  pretrain.beta: [0.1, 1.0]
  pretrain.gamma: [0.0, 1.0]
seeds: 2
repeat_best: 1
