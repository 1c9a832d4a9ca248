"""The views of models that are not trees."""
