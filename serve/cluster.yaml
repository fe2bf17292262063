# A cluster with GPUs:  serve deploy serve/cluster.yaml
# Put a proxy that speaks TLS in front, or give http_options an ssl_keyfile and an ssl_certfile.
http_options:
  # To let other machines in, set FIRSTREAD_API_TOKEN on every node and change this to 0.0.0.0.
  host: 127.0.0.1
  port: 8000
  request_timeout_s: 300
logging_config:
  enable_access_log: false
applications:
  - name: firstread
    route_prefix: /
    import_path: firstread.service.deployments:build
    runtime_env:
      env_vars: {RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO: "1"}  # A replica that claims no GPU sees none.
    args:
      model: s3://BUCKET/runs/archive/model
      batch_size: 32
      max_pending: 256
    deployments:
      - name: Gateway
        num_replicas: 2
        ray_actor_options: {num_cpus: 1}
      # Its CPUs decode the uploads. Raise max_replicas to the cluster's number of GPUs, and no further: a new model
      # loads beside the old one, so each replica needs as much again, of GPU and of CPUs, to be free.
      - name: Model
        ray_actor_options: {num_cpus: 4, num_gpus: 0.5}
        autoscaling_config: {min_replicas: 1, max_replicas: 1, target_ongoing_requests: 16}
      # The FAISS index and the labeller.
      - name: Index
        ray_actor_options: {num_cpus: 1}
        autoscaling_config: {min_replicas: 1, max_replicas: 4, target_ongoing_requests: 8}
