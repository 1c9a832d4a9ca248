"""CHAID: categories merged while they do not differ, and the most significant field split many ways."""
