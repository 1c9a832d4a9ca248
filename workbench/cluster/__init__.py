"""Tables larger than memory, kept in partitions on a Dask cluster."""
