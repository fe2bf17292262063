# Searches the weights of the three losses: alpha (contrastive), beta (supervised) and gamma (location).
search: optuna
trials: 24
space:
  pretrain.alpha: {low: 0.03, high: 3.0, log: true}
  pretrain.beta: {low: 0.1, high: 3.0, log: true}
  pretrain.gamma: {low: 0.03, high: 3.0, log: true}
stop_early_after: 3
# The best three are trained again with two more seeds, to tell a real lead from luck.
seeds: 3
repeat_best: 3
