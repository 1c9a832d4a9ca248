"""Looking at data before any model: graphs, the audit, cross-tables and statistics."""
