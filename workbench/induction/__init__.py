"""The shared tree core, on plain arrays."""
