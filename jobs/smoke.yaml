# The whole run on the synthetic phantoms, in minutes: the first job to try on a new cluster.
# On more than one node, give a location that all of them share: --out s3://BUCKET/smoke
command: run
out: /tmp/firstread/smoke
preset: demo
