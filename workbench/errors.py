"""The errors that a user can cause."""


class WorkbenchError(ValueError):
    """Names the cause, the place and the cure, in the user's language.

    It is a `ValueError` because scikit-learn's tools expect one for bad input.
    """
