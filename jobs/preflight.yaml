# Checks every node before a long run: versions, CUDA, an all-reduce, FAISS, the encoders and storage.
# Give the run's own locations to check them too: --data s3://BUCKET/archive/pairs.csv --out s3://BUCKET/runs/first
command: preflight
