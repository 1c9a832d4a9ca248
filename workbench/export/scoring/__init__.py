"""A model's scoring, written out once as formulas for SQL, Python, PMML and Excel to translate."""
