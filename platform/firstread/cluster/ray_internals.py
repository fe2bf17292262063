"""Every use of Ray's private interface. Each keeps a run apart from its surroundings, or lets it be cancelled.

The pin on Ray in pyproject.toml is as narrow as it is because of this file.
"""

from collections.abc import Callable
from typing import Any


def reread_environment(*, worker_logs: bool) -> None:
    """Ray reads its variables on import, which a caller may have done before those that isolate it were set."""
    from ray._private import auto_init_hook, ray_constants, worker
    from ray._raylet import AuthenticationTokenLoader, Config  # type: ignore[attr-defined]

    ray_constants.ENABLE_RAY_CLUSTER = ray_constants.env_bool(
        ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR, not ray_constants.IS_WINDOWS_OR_OSX
    )
    ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    Config.initialize("")
    AuthenticationTokenLoader.instance().reset_cache()
    # A stray call after the session must fail, rather than start a Ray with none of these guards.
    auto_init_hook.enable_auto_connect = False
    # Ray prints its warnings on standard output, where results go, whatever log_to_driver says.
    worker._worker_logs_enabled = worker_logs


def private_init_options(folder: str) -> dict[str, str]:
    """The arguments of `ray.init` that keep a new Ray on loopback, and its files in `folder`."""
    return {"_node_ip_address": "127.0.0.1", "_temp_dir": folder}


def serve_http_host() -> str:
    """The address that Serve's proxy listens on, which decides whether the service must have a token."""
    from ray.serve.context import _get_global_client

    client: Any = _get_global_client()
    return str(client.http_config.host)


def job_hook_variable() -> str:
    """Names a function that runs before a job's command. The public field for such a hook reaches only the workers."""
    from ray._private.ray_constants import WORKER_PROCESS_SETUP_HOOK_ENV_VAR

    return WORKER_PROCESS_SETUP_HOOK_ENV_VAR


def abort_callback(on_start: Callable[[Callable[[], None]], None]) -> Any:
    """A callback for Ray Train that gives `on_start` a function to abort the run, which `fit` offers only to Ctrl-C.

    A controller that is merely killed keeps its workers' CPUs and GPUs reserved.
    """
    import ray
    from ray.train.v2._internal.execution.callback import ControllerCallback

    class HandOverAbort(ControllerCallback):
        def after_controller_start(self, train_run_context: Any) -> None:
            controller = ray.get_runtime_context().current_actor
            on_start(lambda: ray.get(controller.abort.remote()))

    return HandOverAbort()
