# Fine-tunes a classifier on a labelled set. For masks, the command is `finetune segment`.
command: finetune classify
model: s3://YOUR-BUCKET/runs/first/model
table: s3://YOUR-BUCKET/labelled/labels.csv
out: s3://YOUR-BUCKET/runs/classifier
fraction: 1.0
