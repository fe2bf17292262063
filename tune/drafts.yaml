# Settings that act after pretraining, moved in turn. The trials share one pretraining, and are ranked by F1.
# The last two guard against wrong statements: read F1 as their price, and not as a reason to lower them.
search: one_at_a_time
space:
  labels.learning_rate: [0.0005, 0.002, 0.008]
  drafts.threshold_rule: [pooled, paper]
  drafts.side_accuracy: [0.7, 0.9]
  drafts.rule_out_sensitivity: [0.9, 0.95, 0.99]
