"""Two models on the same patients: paired differences, and a verdict."""
