# Every stage, from a table of pairs to a model and its report. Submit it again to resume.
# Each field is an argument or a flag of the command; `set` holds its --set pairs.
command: run
dataset: s3://YOUR-BUCKET/archive/pairs.csv
out: s3://YOUR-BUCKET/runs/first
preset: gpu
set:
  cluster.retries: 3
