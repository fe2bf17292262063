# Labels every report of an archive into Parquet. Submit it again to resume.
command: batch label
reports: s3://YOUR-BUCKET/archive/reports.csv
out: s3://YOUR-BUCKET/labels
