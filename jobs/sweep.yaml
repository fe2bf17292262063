# A sweep. `spec` is a shipped one by name, or a file of yours, which is sent along. Submit it again to resume.
# `data` is one table or a list of them.
command: sweep
spec: loss-weights
data: s3://YOUR-BUCKET/archive/pairs.csv
out: s3://YOUR-BUCKET/sweeps/loss-weights
preset: gpu
