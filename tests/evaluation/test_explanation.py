import numpy as np
import pandas as pd
import pytest

from tests.streams import target, through
from workbench.evaluation.explanation import Way, explain
from workbench.evaluation.placement import Placement
from workbench.models.learners import LEARNERS
from workbench.task import Task


def gappy(rows, seed, colours=("red", "green", "blue")):
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    frame = pd.DataFrame(
        {
            "x": x,
            "against": -x + random.normal(0, 0.5, rows),
            "colour": random.choice(colours, rows),
            "grade": pd.Categorical.from_codes(
                np.digitize(x + random.normal(size=rows), [-1, 0, 1]), list("dcba"), ordered=True
            ),
        }
    )
    signal = x + (frame["colour"] == "red") + 0.4 * frame["grade"].cat.codes + random.normal(0, 0.4, rows)
    return frame.mask(random.random(frame.shape) < 0.25).assign(y=np.where(signal > 0.8, "high", "low"))


def fitted(learner, **settings):
    return LEARNERS[learner](**settings).fit(through(gappy(1500, 0), target("y")), Task())


@pytest.mark.parametrize(
    ("learner", "ways"),
    [("c50", {Way.EVERY_BRANCH}), ("c45", {Way.EVERY_BRANCH}), ("cart", {Way.SURROGATE, Way.LARGEST_BRANCH})],
)
def test_the_explained_path_is_the_one_that_the_model_takes(learner, ways):
    model, frame = fitted(learner), gappy(150, 1, ("red", "green", "blue", "new"))
    stops, seen = model.locate(frame, Task()), set()
    for row, stop in enumerate(stops):
        explanation = explain(model, 0, (), frame, row, Task())
        last = explanation.steps[-1]
        assert (last.node if last.child is None else last.child) == stop
        assert sum(share for _node, share in explanation.ends) == pytest.approx(1, abs=0.02)
        seen |= {step.way for step in explanation.steps}
    assert seen >= {Way.TESTED, *ways}


def test_the_shares_of_a_divided_record_give_its_prediction():
    model, frame = fitted("c50"), gappy(100, 2)
    tree = model.trees[0]
    for row in range(len(frame)):
        explanation = explain(model, 0, (), frame, row, Task())
        nodes = [
            node if tree.nodes["weight"][node] else tree.parents[node] for node, _share in explanation.ends
        ]
        shares = np.array([share for _node, share in explanation.ends])
        votes = shares @ (tree.counts[nodes] / tree.counts[nodes].sum(axis=1, keepdims=True))
        assert votes[model.target.values.index(explanation.prediction)] == pytest.approx(votes.max())


def test_a_class_that_the_model_never_saw_counts_against_its_rules():
    model = fitted("c50", output="rules")
    table = through(gappy(203, 3).assign(y=["other", None, *["high"] * 201]), target("y"))
    placement = Placement(model, 0, model.rules().rules, table, np.ones(len(table), bool), Task())
    assert placement.node_tally.records[0] == 202
    for index, rule in enumerate(model.rules().rules):
        rows = rule.holds(table.frame)
        covered = table.frame["y"][rows].dropna()
        assert placement.rows_of_rule(index).tolist() == rows.tolist()
        assert placement.rule_tally.records[index] == len(covered)
        assert placement.rule_tally.quality[index] == pytest.approx(
            (covered == rule.prediction).mean(), nan_ok=True
        )
