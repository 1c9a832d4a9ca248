"""Tables and shorthands for the tests of inspecting and steering."""

from tests.induction.tables import mixed, table_of
from tests.reference.answers import textbook
from workbench.models.c45 import C45
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.chaid import CHAID
from workbench.models.costs import Cost
from workbench.models.edits import Edit, path_to
from workbench.models.quest import QUEST
from workbench.task import Task

DEAR = (Cost(actual="c00", predicted="c01", cost=4),)
# Each with the number of classes to learn; 0 for a number.
LEARNERS = {
    "c50": (C50(), 3),
    "c50 grouped": (C50(group_symbolics=True, global_pruning=False), 3),
    "c50 costs": (C50(costs=DEAR), 2),
    "c50 winnowed": (C50(winnow=True), 3),
    "c45": (C45(), 3),
    "c45 lecture": (
        C45(cut_by="gain_ratio", threshold="midpoint", threshold_charge=False, pruning="none"),
        2,
    ),
    "c45 binary": (C45(binary_splits=True, pruning="pessimistic", max_depth=5), 3),
    "c45 mdl": (C45(pruning="mdl"), 2),
    "c45 reduced": (C45(pruning="reduced_error"), 2),
    "c45 complexity": (C45(pruning="cost_complexity", folds=3), 2),
    "cart": (CART(folds=3), 3),
    "cart costs": (CART(costs=DEAR, priors="equal", validation="held_out"), 2),
    "cart twoing": (CART(impurity="twoing", pruning="none", cp=0.01), 4),
    "cart ordered": (CART(impurity="ordered", pruning="none", min_impurity_change=0.004), 4),
    "cart numbers": (CART(folds=3), 0),
    "chaid": (CHAID(), 2),
    "chaid ordinal": (CHAID(method="exhaustive"), 3),
    "chaid numbers": (CHAID(max_depth=3), 0),
    "quest": (QUEST(folds=3), 3),
}


def lecture(name):
    return table_of(*textbook(name))


def case(name, gaps=0.0, seed=1, rows=300):
    learner, classes = LEARNERS[name]
    return learner, table_of(*mixed(seed, rows, classes, gaps))


def edited(model, table, node, action, split=None):
    edit = Edit(action=action, path=path_to(model.trees[0], node, model.inputs), split=split)
    return model.learner.changed(edits=edit.after(model.learner.edits)).fit(table, Task())
