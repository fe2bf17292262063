# Pretrains MAVL, with a worker for each GPU of the cluster. Submit it again to resume.
command: pretrain
dataset: s3://YOUR-BUCKET/archive/pairs.csv
out: s3://YOUR-BUCKET/runs/first
preset: gpu
set:
  pretrain.alpha: 0.1
  pretrain.beta: 1.0
  pretrain.gamma: 1.0
