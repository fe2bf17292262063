# Settings that act after pretraining, moved in turn. The trials share one pretraining, and are ranked by F1.
search: one_at_a_time
space:
  labels.learning_rate: [0.0005, 0.002, 0.008]
  drafts.threshold_rule: [pooled, paper]
  # This moves no F1, so the best keeps its default. It trades findings ruled out against false denials.
  drafts.rule_out_sensitivity: [0.9, 0.95, 0.99]
