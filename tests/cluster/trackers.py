"""An MLflow that is only a folder."""

from types import SimpleNamespace

from firstread.cluster.session import environment


def local_mlflow(folder):
    return {
        "MLFLOW_TRACKING_URI": (folder / "mlruns").as_uri(),
        "MLFLOW_ALLOW_FILE_STORE": "true",
        "MLFLOW_DISABLE_TELEMETRY": "true",
    }


def mlflow_runs(folder):
    """The oldest first, each with its metrics by name and step."""
    with environment(local_mlflow(folder)):
        from mlflow import MlflowClient

        client = MlflowClient(local_mlflow(folder)["MLFLOW_TRACKING_URI"])
        return [
            SimpleNamespace(
                name=run.info.run_name,
                status=run.info.status,
                parameters=run.data.params,
                metrics={
                    name: {each.step: each.value for each in client.get_metric_history(run.info.run_id, name)}
                    for name in run.data.metrics
                },
            )
            for run in reversed(client.search_runs([client.get_experiment_by_name("firstread").experiment_id]))
        ]
