import math
import re

import numpy as np
import pandas as pd
import pytest

from tests.induction.tables import table_of
from tests.models.steered import LEARNERS, case, edited, lecture
from tests.reference.answers import textbook
from workbench.data.fields import Level, Role
from workbench.errors import WorkbenchError
from workbench.models.c45 import C45, ID3
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.models.edits import Split
from workbench.models.inspection.inspector import Inspector
from workbench.task import Task

LECTURE = {"min_records": 1, "threshold_charge": False, "threshold": "midpoint", "pruning": "none"}


def inspected(learner, table, node=0):
    return Inspector(learner.fit(table, Task()), table, 0, Task()).inspect(node, Task())


def figures(finding, name, *titles):
    entry = next(entry for entry in finding.ranking if entry.described.name == name)
    named = dict(zip((each.title for each in finding.explainer.figures), entry.rival.figures, strict=True))
    return [
        round(named[title], 4) for title in titles or ("Entropy after", "Gain", "Split info", "Gain ratio")
    ]


def findings(model, table, trial=0):
    inspector, tree = Inspector(model, table, trial, Task()), model.trees[trial]
    return [inspector.inspect(node, Task()) for node in np.flatnonzero(tree.nodes["weight"] > 0)[:40]]


def value_of(written):
    """What a student gets who works out the expression."""
    text = (
        written.replace("\xa0", " ").replace(",", "").replace("−", "-").replace("×", "*").replace("½", ".5")
    )
    text = re.sub(r"(?<![\d.])([\d.]+/[\d.]+) log₂ ([\d.]+/[\d.]+)", r"\1*log2(\2)", text.split(" = ")[-1])
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", re.sub(r"log₂ ([\d.]+)", r"log2(\1)", text))
    return eval(text.replace("²", "**2").replace("√", "sqrt"), {"log2": math.log2, "sqrt": math.sqrt})


@pytest.mark.parametrize("learner", [ID3(), C45()])
def test_buy_computer_has_the_textbook_figures(learner):
    finding = inspected(learner, lecture("buy_computer"))
    assert [entry.described.name for entry in finding.ranking] == [
        "age",
        "student",
        "credit_rating",
        "income",
    ]
    assert figures(finding, "age") == [0.6935, 0.2467, 1.5774, 0.1564]
    assert figures(finding, "income") == [0.9111, 0.0292, 1.5567, 0.0188]
    assert figures(finding, "student") == [0.7885, 0.1518, 1.0, 0.1518]
    assert figures(finding, "credit_rating") == [0.8922, 0.0481, 0.9852, 0.0488]
    equations = [each for step in finding.detail(0).steps for each in step.equations]
    assert equations[0].expression.replace("\xa0", " ") == "− 5/14 log₂ 5/14 − 9/14 log₂ 9/14"
    assert equations[0].result == "0.9403"
    assert ("Gain", "0.9403 − 0.6935", "0.2467") in equations


@pytest.mark.parametrize(
    ("cut_by", "threshold", "expected"),
    [("gain", 37, [0.1928, 0.2234]), ("gain_ratio", 62.5, [0.1134, 0.3055])],
)
def test_ages_give_both_cuts_of_the_lectures(cut_by, threshold, expected):
    finding = inspected(C45(cut_by=cut_by, **LECTURE), lecture("buy_computer_ages"))
    assert figures(finding, "age", "Gain", "Gain ratio") == expected
    assert finding.explainer.split(0).thresholds == (threshold,)
    curves = finding.detail(0).curves
    assert (len(curves.thresholds), curves.thresholds[0], curves.thresholds[-1]) == (13, 24, 62.5)
    assert curves.thresholds[curves.lines["Gain"].argmax()] == 37
    assert curves.thresholds[curves.lines["Gain ratio"].argmax()] == 62.5


def test_the_charge_says_why_the_best_gain_lost():
    finding = inspected(C45(), lecture("buy_computer_ages"))
    assert figures(finding, "age", "Gain", "Net gain") == [0.1928, round(0.19282 - math.log2(11) / 14, 4)]
    assert finding.ranking[-1].rival.remark == "The charge exceeds the gain"
    assert finding.detail(0).curves.allowed.tolist() == [0, *[1] * 11, 0]


def test_server_room_has_the_textbook_figures():
    table = table_of(*textbook("server_room"))
    table = table.with_fields(
        *(each.model_copy(update={"role": Role.NONE}) for each in table.schema.with_role(Role.INPUT)),
        table.schema["室内温度"].model_copy(update={"level": Level.NOMINAL}),
    )
    finding = inspected(ID3(), table)
    assert figures(finding, "室内温度") == [1.751, 0.6955, 1.371, 0.5073]
    assert finding.detail(0).steps[1].equations[0].result == "2.4464"


def test_a_lopsided_top_scorer_loses_to_the_bar():
    finding = inspected(C45(cut_by="gain_ratio", **LECTURE), lecture("buy_computer_ages"))
    assert finding.scene.actual.field == "age"
    inputs, target = textbook("buy_computer")
    inputs = inputs[["age", "student"]].assign(rare=["x"] + ["y"] * 13)
    finding = inspected(C45(**LECTURE), table_of(inputs, target))
    assert (finding.ranking[0].described.name, finding.scene.actual.field) == ("rare", "age")
    assert (
        "rare has a higher ratio, 0.3055, but its gain of 0.1134 is below the bar of 0.1697"
        in finding.reasons[1]
    )


@pytest.mark.parametrize(
    ("learner", "reason"),
    [
        (ID3(), "of one class"),
        (ID3(max_depth=1), "1 level below the root"),
        (ID3(min_parent=6), "holds 5 records, and a node needs 6"),
        (ID3(min_gain=0.5), "0.2467, is below the 0.5000"),
        (C45(min_records=7, pruning="none"), "needs 14"),
        (CART(pruning="none", min_child=8), "needs 16"),
        (CART(pruning="none", min_impurity_change=0.5), "minimum change"),
    ],
)
def test_a_leaf_says_why_it_stopped(learner, reason):
    table = lecture("buy_computer")
    found = findings(learner.fit(table, Task()), table)
    assert any(reason in each.reasons[0] for each in found if each.outcome in ("stopped", "no_split"))


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("name", LEARNERS)
def test_findings_agree_with_the_tree_and_add_up(name, gaps):
    learner, table = case(name, gaps)
    model, checked = learner.fit(table, Task()), 0
    for finding in findings(model, table):
        scene, explainer = finding.scene, finding.explainer
        node = scene.tree.nodes[scene.node]
        if name != "c50 costs":
            assert scene.described["weight"] == pytest.approx(node["weight"], abs=0.06)
        assert finding.outcome != "moved" or name.startswith("c50") or name == "c45"
        assert finding.reasons
        steps = finding.pruning(Task())
        if name.startswith("cart") or name in ("c45 mdl", "c45 binary", "c45 reduced", "c45 complexity"):
            assert ("was kept" in steps[0].text) == (finding.outcome == "chosen"), steps
        for entry in finding.ranking if scene.node < 6 else finding.ranking[:1]:
            detail = finding.detail(entry.field)
            steps += detail.steps
            if detail.curves and detail.curves.offered is not None:
                (title, line), *_others = detail.curves.lines.items()
                best = line[detail.curves.allowed > 0].max()
                assert line[detail.curves.offered] == pytest.approx(best, abs=2e-6)
                if title != "Gain ratio":
                    assert [round(best, 4)] == pytest.approx(
                        figures(finding, explainer.name(entry.field), title), abs=1.1e-4
                    )
        for equation in (each for step in steps for each in step.equations):
            if equation.expression and "…" not in equation.expression and scene.described["weight"] > 20:
                checked += 1
                result = value_of(equation.result)
                assert value_of(equation.expression) == pytest.approx(result, abs=0.006, rel=0.006), equation
    assert checked > 20


@pytest.mark.parametrize("name", ["c45", "c50"])
def test_error_based_pruning_accounts_for_every_outcome(name):
    seen = set()
    for seed in range(4):
        learner, table = case(name, seed=seed)
        for finding in findings(learner.fit(table, Task()), table):
            seen.add(finding.outcome)
            text = " ".join(step.text for step in finding.pruning(Task()))
            seen |= {
                each
                for each in ("is worth keeping", "not worth", "raised into", "It cut this")
                if each in text
            }
            if finding.outcome == "chosen" and not finding.scene.node:
                assert "is worth keeping" in text
    assert seen >= {"is worth keeping", "not worth", "raised into", "moved"}
    assert ("It cut this" in seen) == (name == "c50")


def test_the_estimates_are_those_of_the_c45_book():
    inputs, target = textbook("buy_computer")
    inputs = inputs.iloc[[0] * 16, :1].reset_index(drop=True).assign(age=list("a" * 6 + "b" * 9 + "c"))
    target = target.iloc[[0] * 15 + [2]].reset_index(drop=True)
    finding = inspected(C45(), table_of(inputs, target))
    assert finding.outcome == "pruned"
    assert (
        "A leaf is expected to make 2.4757 errors, and the branch 3.2726" in finding.pruning(Task())[0].text
    )


def test_later_boosting_trials_are_heard_with_their_own_weights():
    _learner, table = case("c50")
    model = C50(trials=4).fit(table, Task())
    for trial in range(1, 4):
        root, *others = findings(model, table, trial)
        assert root.scene.hearing.counts == pytest.approx(model.trees[trial].counts[0])
        assert root.pruning(Task())
        assert any(each.outcome == "chosen" for each in (root, *others))


def test_cart_offers_every_field_as_if_it_stood_alone():
    learner, table = case("cart", gaps=0.1)
    for entry in inspected(learner, table).ranking:
        others = (each for each in table.schema.with_role(Role.INPUT) if each != entry.described)
        alone = table.with_fields(*(each.model_copy(update={"role": Role.NONE}) for each in others))
        model = CART(pruning="none").fit(alone, Task())
        assert Split.of(model.trees[0], 0, model.inputs) == entry.split
        assert model.trees[0].nodes["score"][0] == pytest.approx(entry.rival.figures[0])


def test_a_split_by_hand_is_worked_out_and_an_empty_leaf_says_so():
    table = lecture("buy_computer")
    split = Split(field="income", groups=(("high",), ("low", "medium"), ()))
    model = edited(ID3().fit(table, Task()), table, 0, "split", split)
    inspector = Inspector(model, table, 0, Task())
    finding = inspector.inspect(0, Task())
    assert finding.outcome == "by_hand"
    assert "age has the highest information gain" in finding.reasons[1]
    assert finding.detail(1).steps[3].equations[0].result == "0.0251"
    with pytest.raises(WorkbenchError, match="No training record"):
        inspector.inspect(3, Task())


def test_the_curve_of_ratios_passes_through_the_ranked_figure():
    random = np.random.default_rng(3)
    x = random.integers(0, 30, 200)
    classes = np.where(x + random.normal(0, 6, 200) > 15, "a", "b")
    table = table_of(pd.DataFrame({"x": x}), classes)
    finding = inspected(C50(), table)
    gain, net, ratio = figures(finding, "x", "Gain", "Net gain", "Gain ratio")
    curves = finding.detail(0).curves
    assert net < gain
    assert curves.lines["Gain ratio"][curves.offered] == pytest.approx(ratio, abs=1e-4)
