# Settings that act after pretraining, moved in turn. The trials share one pretraining, and are ranked by edits.
search: one_at_a_time
space:
  labels.learning_rate: [0.0005, 0.002, 0.008]
  drafts.threshold_rule: [pooled, paper]
  # This moves no edits. It trades findings ruled out against false denials.
  drafts.rule_out_sensitivity: [0.9, 0.95, 0.99]
