"""Errors, records, storage and tables: what every other room shares. No torch."""
