"""Plain torch modules and losses."""
