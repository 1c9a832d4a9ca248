"""A tree as a diagram, an outline and a chart of its fields."""
