from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.streams import chain, csv_source, customers, noise, target, through
from workbench.errors import WorkbenchError
from workbench.evaluation.cross_validation import Folds, as_estimate, cross_validate
from workbench.evaluation.leaderboard import Candidate, Entry, Measures, Standings, compare
from workbench.models.learners import LEARNERS
from workbench.nodes.auto_model import FOLDS_SALT, AutoModelNode
from workbench.nodes.partition import PartitionNode
from workbench.stream.node import Context
from workbench.stream.runner import Runner, State
from workbench.task import Task


def measured(table, **settings):
    standings = AutoModelNode(folds=3, **settings).run([table], Context()).output.standings
    return {each.candidate: each.measures and replace(each.measures, seconds=0) for each in standings.ranked}


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("buys", {"c50", "cart", "c45", "chaid", "quest", "neural", "svm", "bayes", "logistic"}),
        ("spend", {"cart", "chaid", "neural", "svm", "linear", "nonlinear"}),
    ],
)
def test_the_learners_that_apply_are_ranked_by_their_cross_validation(name, keys):
    table = through(customers(120), target(name))
    found = measured(table)
    assert {each.learner.key for each in found} == keys
    scores = [each.score for each in found.values()]
    assert scores == sorted(scores, reverse=name == "buys")
    seed = AutoModelNode().seed + FOLDS_SALT
    for candidate, measures in found.items():
        if candidate.learner.key != "neural":
            alone = as_estimate(cross_validate(table, table.target, candidate.learner.fit, 3, Task(), seed))
            assert (measures.score, measures.standard_error) == (alone.mean, alone.standard_error)


def test_the_luck_of_the_best_is_allowed_for():
    candidates = [Candidate(str(bins), LEARNERS["bayes"](bins=bins)) for bins in range(2, 10)]

    def best_and_expected(frame, name):
        table = through(frame, target(name))
        found = compare(
            table, Folds(table, table.target, 2, Task()), candidates, 600, Task(), lambda _now: None
        )
        return found.ranked[0].measures.score, found.expected

    best, expected = np.mean([best_and_expected(noise(60, 4, seed=seed), "y") for seed in range(12)], axis=0)
    assert 0.45 < expected < 0.53 < 0.55 < best
    best, expected = best_and_expected(customers(1000), "buys")
    assert best - 0.02 < expected <= best
    for seed in range(6):
        best, expected = best_and_expected(customers(100, seed), "buys")
        assert expected <= best


def test_the_testing_partition_plays_no_part():
    table = through(customers(), target("buys"), PartitionNode())
    spoilt = table.frame.copy()
    spoilt.loc[~table.training_rows(), ["age", "buys"]] = [20, "yes"]
    assert measured(table, others=False) == measured(replace(table, frame=spoilt), others=False)


def test_auc_is_the_library_s_and_a_refusal_spoils_nothing():
    table = through(customers(), target("buys"))
    folds, learner, aucs = Folds(table, table.target, 4, Task()), LEARNERS["logistic"](), []
    candidates = [Candidate("id3", LEARNERS["id3"]()), Candidate("logistic", learner)]
    best, refused = compare(table, folds, candidates, 600, Task(), lambda _now: None).ranked
    for fold in (folds.fold(number, Task()) for number in range(4)):
        said = learner.fit(fold.training, Task()).predict(fold.held_out.frame, Task(), True).probabilities
        aucs.append(roc_auc_score(fold.held_out.frame["buys"] == "yes", said[:, 1]))
    assert best.measures.auc == pytest.approx(np.mean(aucs))
    assert "continuous" in refused.refusal


def test_a_learner_over_its_time_is_given_up():
    table = through(customers(20_000), target("buys"))
    slow = Candidate("slow", LEARNERS["neural"](hidden_units=2000))
    found = compare(table, Folds(table, table.target, 10, Task()), [slow], 0.01, Task(), lambda _now: None)
    assert "too long" in found.entries[0].refusal


@pytest.mark.parametrize("by_class", [True, False])
def test_the_smallest_within_one_standard_error_of_the_best_is_marked(by_class):
    rows = {"best": (0, 0.02, 90), "near": (0.02, 0, 9), "nearer": (0.01, 0, 20), "far": (0.021, 0.5, 1)}
    entries = tuple(
        Entry(
            Candidate(name, None),
            measures=Measures(0.8 + gap * (-1 if by_class else 1), error, None, size, 0),
        )
        for name, (gap, error, size) in rows.items()
    )
    assert Standings(entries, by_class, 10, 100, 0.5).simplest.candidate.name == "near"


def test_stop_keeps_what_had_arrived(tmp_path):
    stream, ids = chain(csv_source(customers(), tmp_path / "c.csv"), target("buys"), AutoModelNode())
    task = Task()

    def watch(status):
        if status.interim and status.interim.standings.simplest:
            task.cancel()

    status = Runner().run(stream.graph, None, task, watch)[ids[-1]]
    assert status.state is State.STOPPED
    assert {each.is_over for each in status.interim.standings.entries} == {True, False}


def test_nothing_to_compare_is_said():
    with pytest.raises(WorkbenchError, match="nothing to compare"):
        measured(through(customers(), target("buys")), trees=False, others=False)
    with pytest.raises(WorkbenchError, match="Cross-validation was not possible"):
        measured(through(customers(3).assign(buys=["a", "b", "a"]), target("buys")))
    with pytest.raises(WorkbenchError, match="only one class"):
        measured(through(customers().assign(buys="no"), target("buys", level="nominal")))
