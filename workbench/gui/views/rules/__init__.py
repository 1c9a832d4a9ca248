"""The rules of a tree or a rule set."""
