from firstread.pipeline.sweep.plan import SweepPlan as Plan

__all__ = ["Plan"]
