# Decodes the images, labels the reports and writes the shards. Needs no GPU; later jobs with this `out` reuse it.
command: prepare
dataset: s3://YOUR-BUCKET/archive/pairs.csv
out: s3://YOUR-BUCKET/runs/first
preset: gpu
