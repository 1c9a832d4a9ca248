"""The confusion matrix and the other figures of an analysis."""
