"""The learners that are not trees. Their models predict from their own arrays, with NumPy."""
