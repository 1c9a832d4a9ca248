"""QUEST: the field chosen by significance tests, and only then its cut, by discriminant analysis."""
