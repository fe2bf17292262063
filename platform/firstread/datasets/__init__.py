"""What users bring, as one schema; splits; shards; the synthetic phantom set."""
