# Tables 2 and 3 of the MAVL supplement (Phan et al., CVPR 2024): alpha with beta at 1, and beta with alpha at 0.1.
search: one_at_a_time
set:
  pretrain.alpha: 0.1
  pretrain.beta: 1.0
  pretrain.gamma: 1.0
space:
  pretrain.alpha: [0.1, 0.25, 0.5, 1.0]
  pretrain.beta: [0.1, 0.5, 1.0, 1.5]
seeds: 2
# The paper's rows are outside test sets. Name tables of labels to get such rows; they never decide the ranking.
# test_sets:
#   ChestX-ray14: DATA/nih/labels.csv
