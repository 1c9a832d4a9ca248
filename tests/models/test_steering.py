import numpy as np
import pytest

from tests.models.steered import LEARNERS, case, edited, lecture
from workbench.data.fields import Level, Role
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.models.c45 import ID3
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.edits import Edit, Split, follow, path_to
from workbench.models.storage import load_model, save_model
from workbench.task import Task

ON_NOISE = Split(field="noise", thresholds=(0.5,))
ON_GRADE = Split(field="grade", groups=(("low", "mid", "top"), ("fair", "good")))


def leaves(model, apart_from=None):
    """Each leaf's path and figures."""
    tree = model.trees[0]
    return {
        tuple(str(model.condition(step)) for step in tree.path(leaf)): (
            model.prediction(leaf),
            round(tree.nodes["weight"][leaf], 6),
        )
        for leaf in np.flatnonzero(tree.is_leaf & (tree.nodes["weight"] > 0))
        if apart_from not in tree.path(leaf)
    }


def fresh(table):
    """Without anything remembered from earlier fits."""
    return Table(table.schema, table.frame)


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("name", LEARNERS)
def test_an_edit_changes_its_own_branch_alone(name, gaps, tmp_path):
    learner, table = case(name, gaps)
    model = start = learner.fit(table, Task())
    children = start.trees[0].children(0)
    node = max(children, key=lambda child: start.trees[0].nodes["weight"][child])
    weight, others = start.trees[0].nodes["weight"][node], leaves(start, node)
    steps = [
        ("cut", None),
        ("level", None),
        ("split", ON_NOISE),
        ("rest", None),
        ("split", ON_GRADE),
        ("unpruned", None),
    ]
    for action, split in steps:
        model = edited(model, table, node, action, split)
        tree = model.trees[0]
        assert not any(model.misfits)
        assert leaves(model, node) == others
        assert np.flatnonzero(tree.nodes["forced"]).tolist() == [node]
        assert tree.is_leaf[node] == (action == "cut")
        assert tree.nodes["weight"][node] == pytest.approx(weight, abs=0.06)
        if split:
            assert Split.of(tree, node, model.inputs) == split
            assert tree.is_leaf[tree.children(node)].all()
        if action != "cut" and not gaps:
            assert tree.counts[tree.children(node)].sum(axis=0) == pytest.approx(tree.counts[node])
        save_model(model, tmp_path / "steered.model")
    assert [edit.action for edit in model.learner.edits] == ["split", "unpruned"]
    loaded = load_model(tmp_path / "steered.model")
    assert loaded.learner.fit(fresh(table), Task()).fingerprint == model.fingerprint == loaded.fingerprint


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("name", LEARNERS)
def test_growing_the_rest_of_a_cut_root_gives_the_learners_own_tree(name, gaps):
    learner, table = case(name, gaps, seed=5)
    model = learner.fit(table, Task())
    again = edited(edited(model, table, 0, "cut"), table, 0, "rest")
    assert Split.of(again.trees[0], 0, again.inputs).field == model.split_field(0).name
    assert again.predict(table.frame, Task()).values == pytest.approx(
        model.predict(table.frame, Task()).values
    )


@pytest.mark.parametrize("name", LEARNERS)
def test_pruning_spares_a_useless_split_by_hand(name):
    learner, table = case(name)
    model = edited(learner.fit(table, Task()), table, 0, "split", ON_NOISE)
    model = edited(model, table, 1, "split", Split(field="noise", thresholds=(0.25,)))
    model = edited(edited(model, table, 2, "cut"), table, 0, "rest")
    assert [Split.of(model.trees[0], node, model.inputs).thresholds for node in (0, 1)] == [(0.5,), (0.25,)]
    assert model.trees[0].is_leaf[2]
    assert len(model.trees[0]) > 5
    assert model.importance["noise"] > 0


def test_id3_grows_level_by_level_as_on_a_blackboard():
    table = lecture("buy_computer")
    whole = ID3().fit(table, Task())
    model = edited(whole, table, 0, "cut")
    sizes = [(model := edited(model, table, 0, "level")).size for _level in range(2)]
    assert sizes == [3, 5]
    assert leaves(model) == leaves(whole)


def test_a_threshold_holds_its_own_value_on_the_low_side():
    table = lecture("buy_computer_ages")
    model = edited(CART().fit(table, Task()), table, 0, "split", Split(field="age", thresholds=(32,)))
    assert model.trees[0].nodes["weight"][1] == (table.frame["age"] <= 32).sum()
    assert (model.locate(table.frame, Task()) == 1).sum() == (table.frame["age"] <= 32).sum()


def test_one_level_goes_past_the_depth_limit_but_the_rest_keeps_to_it():
    _learner, table = case("cart")
    model = CART(max_depth=2, pruning="none").fit(table, Task())
    assert len(edited(edited(model, table, 1, "cut"), table, 1, "unpruned").trees[0].levels) == 3
    assert len(edited(model, table, len(model.trees[0]) - 1, "level").trees[0].levels) == 4


def test_a_field_that_c50_bars_can_be_split_on_by_hand():
    _learner, table = case("c50", rows=200)
    table = Table.from_frame(table.frame.assign(code=[f"k{row % 90}" for row in range(200)]))
    table = table.with_fields(
        table.schema["y"].model_copy(update={"role": Role.TARGET}),
        table.schema["code"].model_copy(update={"role": Role.INPUT, "level": Level.NOMINAL}),
    )
    split = Split(field="code", groups=tuple((value,) for value in table.schema["code"].values))
    model = edited(edited(C50().fit(table, Task()), table, 0, "split", split), table, 0, "rest")
    assert model.trees[0].nodes["branches"][0] == 90


@pytest.mark.parametrize("name", ["c50", "c45", "cart", "cart numbers"])
def test_on_other_data_the_way_to_an_edit_is_made_again(name):
    learner, table = case(name)
    model = learner.fit(table, Task())
    node = int(np.argmax((model.trees[0].depths == 2) * model.trees[0].nodes["weight"]))
    path, model = path_to(model.trees[0], node, model.inputs), edited(model, table, node, "split", ON_NOISE)
    other = model.learner.fit(case(name, seed=7)[1], Task())
    node, taken = follow(path, other.trees[0], other.inputs)
    assert (taken, other.misfits) == (2, ("",))
    assert Split.of(other.trees[0], node, other.inputs) == ON_NOISE
    assert other.trees[0].nodes["forced"][0]


@pytest.mark.parametrize(
    ("split", "reason"),
    [
        (Split(field="gone", thresholds=(1,)), "“gone” is no longer an input"),
        (Split(field="group", thresholds=(1,)), "“group” has changed between numbers and categories"),
        (Split(field="noise", thresholds=(-7,)), "does not divide the training records"),
        (Split(field="group", groups=(("a",), ("z",))), "does not divide the training records"),
        (Split(field="group", groups=(("a",), ("b",), ("c",))), "cannot make such a split"),
        (Split(field="noise", thresholds=(0.5,), missing=1), "cannot make such a split"),
    ],
)
def test_an_edit_that_does_not_fit_is_skipped_with_its_reason(split, reason):
    learner, table = case("cart")
    plain = learner.fit(table, Task())
    model = edited(plain, table, 0, "split", split)
    assert leaves(model) == leaves(plain)
    assert reason in model.misfits[0]
    assert reason in model.notes[-1]
    assert model.notes[-1].startswith("Edit 1 was skipped")


def test_a_pure_leaf_cannot_grow_and_rule_sets_take_no_edits():
    table = lecture("buy_computer")
    model = ID3().fit(table, Task())
    assert edited(model, table, len(model.trees[0]) - 1, "level").misfits == (
        "the learner finds no split there",
    )
    rules = C50(output="rules", edits=(Edit(action="cut"),)).fit(table, Task())
    assert "only to a single tree" in rules.notes[-1]


@pytest.mark.parametrize(
    "edit",
    [
        {"action": "split"},
        {"action": "split", "split": {"field": "x"}},
        {"action": "split", "split": {"field": "x", "thresholds": [2, 1]}},
        {"action": "split", "split": {"field": "x", "groups": [["a", "b"], ["b"]]}},
        {"action": "split", "split": {"field": "x", "groups": [[1], [1.0, 2]]}},
        {"action": "cut", "path": [{"split": {"field": "x", "thresholds": [1]}, "branch": 2}]},
    ],
)
def test_a_damaged_edit_is_refused(edit):
    with pytest.raises(WorkbenchError):
        C50.checked(edits=[edit])
