"""Growing the in-memory tree from count tables that workers make."""
