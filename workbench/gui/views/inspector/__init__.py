"""The Inspector dock: why a node is as it is, live pruning, and the edits made by hand."""
