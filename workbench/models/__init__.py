"""Learners, and the models that speak in field names and labels."""
