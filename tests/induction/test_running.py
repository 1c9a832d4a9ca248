"""Threads, Stop, running out of room, and the kernel cache."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.induction.tables import mixed, table_of
from workbench import C45Classifier, C50Classifier, CARTClassifier, CARTRegressor, QUESTClassifier
from workbench.induction import dataset, encoding, grower, growing
from workbench.induction.cache import kernel_sources
from workbench.induction.grower import Grower
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.task import Cancelled, Task


@pytest.mark.parametrize(
    "estimator",
    [
        C50Classifier(group_symbolics=True),
        C50Classifier(trials=3, output="rules"),
        C45Classifier(),
        CARTClassifier(0, 10, 3, folds=2),
    ],
    ids=repr,
)
def test_the_number_of_threads_changes_nothing(estimator, monkeypatch):
    inputs, target = mixed(7, 15_000, gaps=0.05)
    fingerprints = set()
    for threads in "1", "2", "5":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        fingerprints.add(estimator.fit(inputs, target).model_.fingerprint)
    assert len(fingerprints) == 1


@pytest.mark.parametrize("estimator", [C50Classifier(), CARTClassifier(0, 10, 3, pruning="none")], ids=repr)
def test_count_tables_and_sorted_lists_give_the_same_tree(estimator, monkeypatch):
    inputs, target = mixed(8, 3000)
    inputs["fine"] = inputs["fine"].round(1)
    texts = set()
    for most in 0, 200:
        monkeypatch.setattr(dataset, "_MOST_TABLED_VALUES", most)
        texts.add(str(estimator.fit(inputs, target)))
    assert len(texts) == 1


@pytest.mark.parametrize("flags", [8, 21])
@pytest.mark.parametrize(
    "estimator",
    [C50Classifier(), CARTClassifier(0, 10, 3), CARTRegressor(0, 10, 3), QUESTClassifier()],
    ids=repr,
)
def test_counting_flags_together_changes_no_tree(estimator, flags, monkeypatch):
    rng = np.random.default_rng(flags)
    inputs, target = mixed(8, 2000, gaps=0.05)
    added = pd.DataFrame(rng.random((2000, flags)) < 0.2 + 0.3 * (target.cat.codes.to_numpy()[:, None] % 2))
    added = added.astype({0: int, 1: float}).assign(constant=1, seldom_known=np.where(added[2], 5, np.nan))
    inputs, weights = pd.concat([added.add_prefix("f"), inputs], axis="columns"), rng.random(2000) + 0.5
    together = estimator.fit(inputs, target.cat.codes, weights).model_
    monkeypatch.setattr(dataset, "LANES", 1000)
    assert any(name[1:].isdecimal() for name in together.importance)
    assert together.fingerprint == estimator.fit(inputs, target.cat.codes, weights).model_.fingerprint


@pytest.mark.parametrize("estimator", [C50Classifier(), C45Classifier()], ids=repr)
def test_room_for_copies_and_the_size_of_jobs_change_no_tree(estimator, monkeypatch):
    inputs, target = mixed(9, 4000, gaps=0.15)
    texts = {str(estimator.fit(inputs, target))}
    monkeypatch.setattr(grower, "_LEAST_VALUES_TO_SHARE", 0)
    for room in 0.0, 0.3, 20.0:
        monkeypatch.setattr(Grower, "room_for_copies", room)
        texts.add(str(estimator.fit(inputs, target)))
    assert len(texts) == 1


@pytest.mark.parametrize(
    "estimator",
    [C50Classifier(), C45Classifier(), CARTClassifier(0, 10, 3), CARTRegressor(0, 10, 3), QUESTClassifier()],
    ids=repr,
)
@pytest.mark.parametrize("gaps", [0, 0.05])
def test_sharing_a_nodes_lists_among_threads_changes_no_tree(estimator, gaps, monkeypatch):
    inputs, target = mixed(4, 3000, gaps=gaps)
    inputs = inputs.assign(twin=inputs["fine"], product=inputs["fine"] * inputs["tied"])
    monkeypatch.setattr(grower, "_LEAST_VALUES_TO_SHARE", 0)
    alone = estimator.fit(inputs, target.cat.codes).model_.fingerprint
    monkeypatch.setenv("WORKBENCH_THREADS", "16")
    monkeypatch.setattr(growing, "_LEAST_ENTRIES_TO_SHARE", 1)
    shared, at_once = [], growing.at_once
    monkeypatch.setattr(growing, "at_once", lambda calls: shared.append(len(calls)) or at_once(calls))
    assert estimator.fit(inputs, target.cat.codes).model_.fingerprint == alone
    assert max(shared) == 5


def test_records_copied_into_very_many_branches_find_room():
    rng = np.random.default_rng(0)
    codes, fine = rng.integers(0, 200, 3000), rng.random(3000)
    inputs = pd.DataFrame({"shop": pd.Series(codes).astype(str).mask(rng.random(3000) < 0.4), "fine": fine})
    estimator = C45Classifier().fit(inputs, codes % 4)
    tree = estimator.model_.trees[0]
    assert estimator.model_.split_field(0).name == "shop"
    assert tree.nodes["weight"][tree.is_leaf].sum() == pytest.approx(3000)


def test_a_change_of_pruning_reuses_the_grown_tree_and_other_changes_the_sorted_columns(monkeypatch):
    calls = []
    for owner, name in (Grower, "grow"), (encoding, "encode"):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner,
            name,
            lambda *given, real=real, name=name, **named: calls.append(name) or real(*given, **named),
        )
    inputs, target = mixed(9, 2000)
    table = table_of(inputs, target)
    usual = C50().fit(table, Task())
    severe = C50(pruning_severity=99).fit(table, Task())
    assert calls == ["encode", "grow"]
    C50(min_records=20).fit(table, Task())
    CART(folds=2).fit(table, Task())
    CART(folds=2, standard_errors=1).fit(table, Task())
    assert calls == ["encode"] + 5 * ["grow"]
    assert severe.size < usual.size
    assert severe.fingerprint == C50(pruning_severity=99).fit(table_of(inputs, target), Task()).fingerprint


def test_progress_rises_and_stop_ends_the_fit():
    table, seen = table_of(*mixed(10, 5000)), []
    C50(trials=5).fit(table, Task(lambda done, message: seen.append(done)))
    assert seen[-1] == 1
    assert np.diff(seen).min() > -1e-9
    task = Task(lambda done, message: done > 0.3 and task.cancel())
    with pytest.raises(Cancelled):
        C50(trials=50).fit(table, task)


def test_a_second_process_compiles_nothing():
    C50Classifier().fit(*mixed(0, gaps=0.1))
    script = """
from numba.core import event
from tests.induction.tables import mixed
import workbench
with event.install_recorder("numba:compile") as compiled:
    workbench.C50Classifier().fit(*mixed(0, gaps=0.1))
print(len(compiled.buffer))
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
        == "0\n"
    )


def test_a_tree_that_runs_out_of_routes_gets_more_of_those_alone(monkeypatch):
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame({"shop": pd.Categorical(rng.integers(0, 1000, 4000)), "fine": rng.random(4000)})
    drafts, new_draft = [], grower.new_draft
    monkeypatch.setattr(grower, "new_draft", lambda *sizes: drafts.append(sizes[1:4]) or new_draft(*sizes))
    CARTClassifier(0, 2, 1, pruning="none").fit(inputs, rng.integers(0, 2, 4000))
    nodes, tests, routes = map(set, zip(*drafts, strict=True))
    assert (len(nodes), len(tests), len(routes) > 1) == (1, 1, True)


def test_the_cache_is_named_after_every_file_that_declares_a_kernel():
    package = Path(workbench.__file__).parent
    declaring = {path for path in package.rglob("*.py") if "\n@kernel\n" in path.read_text("utf-8")}
    assert package / "cluster" / "growing" / "bounds.py" in declaring
    assert declaring <= set(kernel_sources())
