"""A tree that was edited by hand cannot be tested on the records that were in view."""

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Fit
from workbench.language import _
from workbench.models.model import Learner, Model
from workbench.models.tree_learner import TreeLearner
from workbench.task import Task


def is_steered(learner: Learner) -> bool:
    """Whether it replays splits that were picked, by hand or by an earlier tree, with the records in view."""
    return (
        isinstance(learner, TreeLearner)
        and learner.is_steerable
        and any(edit.path or edit.split for edit in learner.edits)
    )


def fit_for_folds(learner: Learner) -> Fit:
    """A fold cannot make the choices of a hand again, and replaying them would give its targets away."""

    def refuse(table: Table, task: Task) -> Model:
        if not table.partitions():
            raise steered_by_these_records()
        message = _(
            "The tree was edited by hand with the training records in view, so folds of them cannot test it. "
            "Use the Testing figures of an Analysis node instead."
        )
        raise WorkbenchError(message)

    return refuse if is_steered(learner) else learner.fit


def steered_by_these_records() -> WorkbenchError:
    message = _(
        "The tree was edited by hand with these records in view, so they cannot test it. "
        "Remove the edits, put a Partition node before the tree, and make them again."
    )
    return WorkbenchError(message)
