# Reads every image of an archive (a table with an `image` column, or a folder) into Parquet. Submit it again to resume.
command: batch predict
model: s3://YOUR-BUCKET/runs/first/model
images: s3://YOUR-BUCKET/archive/pairs.csv
out: s3://YOUR-BUCKET/readings
