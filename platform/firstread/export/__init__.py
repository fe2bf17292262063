"""A writer for each format that results leave in."""
