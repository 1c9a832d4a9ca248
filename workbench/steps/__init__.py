"""Preparing records: steps that are fitted on training records, saved as JSON and applied to any table."""
