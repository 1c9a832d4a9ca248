"""Pruners. Each returns a new tree."""
