# The service on GPU nodes that come and go with the load. Needs KubeRay 1.6 or later.
# Replace YOUR-REGISTRY and YOUR-BUCKET, and make the token that callers must send:
#   kubectl create secret generic firstread-api --from-literal=FIRSTREAD_API_TOKEN="$(openssl rand -hex 32)"
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: firstread
spec:
  serveConfigV2: |
    http_options:
      host: 0.0.0.0
      port: 8000
      request_timeout_s: 300
    logging_config:
      enable_access_log: false
    applications:
      - name: firstread
        route_prefix: /
        import_path: firstread.service.deployments:build
        args:
          model: s3://YOUR-BUCKET/runs/first/model
          batch_size: 32
          max_pending: 256
        deployments:
          - name: Gateway
            num_replicas: 2
            ray_actor_options: {num_cpus: 1}
          # One replica for each GPU, on half of it, so that a new model can load beside the old one.
          - name: Model
            ray_actor_options: {num_cpus: 4, num_gpus: 0.5}
            autoscaling_config: {min_replicas: 1, max_replicas: 4, target_ongoing_requests: 16}
          - name: Index
            ray_actor_options: {num_cpus: 1}
  rayClusterConfig:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: head
              image: YOUR-REGISTRY/firstread:0.3.0
              envFrom:
                - secretRef: {name: firstread-api}
                - secretRef: {name: firstread-s3, optional: true}
              resources:
                requests: {cpu: "2", memory: 8Gi}
                limits: {cpu: "2", memory: 8Gi}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 1
        minReplicas: 1
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: worker
                image: YOUR-REGISTRY/firstread:0.3.0
                envFrom:
                  - secretRef: {name: firstread-api}
                  - secretRef: {name: firstread-s3, optional: true}
                resources:
                  requests: {cpu: "12", memory: 32Gi, nvidia.com/gpu: "1"}
                  limits: {cpu: "12", memory: 32Gi, nvidia.com/gpu: "1"}
