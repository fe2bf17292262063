"""`firstread preflight`: checks every node of a cluster before a long run."""

from typing import Annotated

from typer import Exit, Option

from firstread.cli import run_options as flags


def preflight(
    data: Annotated[
        list[str] | None, Option(metavar="DATASET", help="Check that every node can read this table. May be repeated.")
    ] = None,
    out: Annotated[str | None, Option(metavar="DIR", help="Check that every node can write to this folder.")] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="The preset whose encoders are loaded. Default: as for `run`.")
    ] = None,
    changes: flags.Changes = None,
    settings_file: Annotated[str | None, Option("--settings", metavar="FILE", help="A YAML file of settings.")] = None,
    address: flags.Address = None,
    start_from: flags.From = None,
) -> None:
    """Check that every node of a cluster is ready for a run.

    This checks the libraries' versions, FAISS, the encoders, storage, CUDA, and communication between the workers. The
    exit status is 1 if any check fails.
    """
    from firstread.cluster.executor import RayExecutor
    from firstread.cluster.session import cluster_address
    from firstread.core import storage
    from firstread.pipeline.start import continued
    from firstread.settings import resolve_settings

    overrides = flags.overrides_from(changes, address, None, start_from)
    # A check that passes on its second try has still found something.
    overrides.setdefault("cluster.retries", 0)
    overrides["cluster.loggers"] = ()
    # The checks are of Ray's nodes and workers, even where one worker would train without it.
    given = resolve_settings(preset, overrides, settings_file).cluster
    overrides["cluster.address"] = cluster_address(given.address) or "local"
    failures = 0
    with RayExecutor(resolve_settings(preset, overrides, settings_file).cluster) as executor:
        settings = resolve_settings(preset, overrides, settings_file, default=flags.default_preset(executor))
        settings = continued(settings)
        placement = executor.placement()
        from firstread.cluster import preflight as checks

        reads = [storage.absolute(location) for location in [*(data or []), settings.start_from] if location]
        for check in checks.preflight(executor, settings, out and storage.absolute(out), reads):
            print(f"{'ok' if check.passed else 'FAILED':<7}{check.name:<11}{check.node}  {check.detail}", flush=True)
            failures += not check.passed
    if not out:
        print("Storage for results was not checked; give --out.")
    schedule = settings.pretrain
    print(
        f"The {settings.preset} preset would train on {placement}: global batch "
        f"{schedule.batch_size * placement.workers}, learning rate {schedule.learning_rate:g}."
    )
    print(f"{failures} check(s) failed." if failures else "All checks passed.")
    raise Exit(int(failures > 0))
