"""The model folder, and the Reader that loads it."""
