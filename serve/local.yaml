# One machine, answering only itself:  serve run serve/local.yaml
# To roll in another model, change `model` and run:  serve deploy serve/local.yaml
http_options:
  host: 127.0.0.1  # Without this line Ray listens everywhere, and firstread then needs FIRSTREAD_API_TOKEN.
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
      model: runs/demo/model
      others: {}  # Fine-tuned models by name, such as {pneumonia: runs/pneumonia/model}.
      batch_size: 8
      max_pending: 64
