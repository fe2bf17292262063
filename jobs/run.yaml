# Every stage, from tables to a model and its report. Submit it again to resume.
# Each field is an argument or a flag of the command; `set` holds its --set pairs.
# `dataset` is one table or a list of them. To continue from a model, add `from: s3://...`,
# and to show a table more often, `weight: [s3://.../labels.csv=2]`.
command: run
dataset: s3://YOUR-BUCKET/archive/pairs.csv
out: s3://YOUR-BUCKET/runs/first
preset: gpu
set:
  cluster.retries: 3
