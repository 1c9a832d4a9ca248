"""The graph of nodes, its runner and its file."""
