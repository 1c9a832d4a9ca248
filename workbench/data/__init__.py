"""Fields, tables, reading and writing."""
