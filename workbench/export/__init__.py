"""Models and their figures in other formats."""
