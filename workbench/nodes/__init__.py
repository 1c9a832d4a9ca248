"""The palette: each node is its settings and a few lines that call the parts below."""
