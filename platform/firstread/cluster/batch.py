from firstread.pipeline.batch import BatchJob as Batch

__all__ = ["Batch"]
