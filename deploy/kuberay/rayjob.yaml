# The whole run on two nodes of four GPUs, on a cluster that is made for it and deleted afterwards.
# Needs KubeRay 1.6 or later. Replace YOUR-REGISTRY and YOUR-BUCKET.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: firstread-run
spec:
  entrypoint: >-
    env -u OMP_NUM_THREADS firstread run s3://YOUR-BUCKET/archive/pairs.csv
    --out s3://YOUR-BUCKET/runs/first --preset gpu --set cluster.workers=8
  # After a lost head node, a new cluster resumes from the last checkpoint.
  backoffLimit: 2
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        # The head steers and scores; training and decoding stay on the workers.
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: head
              image: YOUR-REGISTRY/firstread:0.3.0
              # AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL. Not needed where pods have an IAM role.
              envFrom:
                - secretRef: {name: firstread-s3, optional: true}
              resources:
                requests: {cpu: "8", memory: 32Gi}
                limits: {cpu: "8", memory: 32Gi}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams: {}
        template:
          spec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: worker
                image: YOUR-REGISTRY/firstread:0.3.0
                envFrom:
                  - secretRef: {name: firstread-s3, optional: true}
                resources:
                  requests: {cpu: "40", memory: 160Gi, nvidia.com/gpu: "4", ephemeral-storage: 100Gi}
                  limits: {cpu: "40", memory: 160Gi, nvidia.com/gpu: "4"}
