from firstread.pipeline.sweep.spec import load_sweep_spec

__all__ = ["load_sweep_spec"]
