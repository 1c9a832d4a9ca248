"""The views of results: tree, rules, confusion matrix and table. They know nothing of the main window."""
