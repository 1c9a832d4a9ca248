"""The learners give the answers of the real C5.0, rpart and J48."""

import numpy as np
import pytest

from tests.induction.tables import mixed
from tests.reference.answers import answer, cases, load, textbook
from workbench import C45Classifier, C50Classifier, CARTClassifier, CARTRegressor, ID3Classifier
from workbench.models.training import Training

# Two fields score exactly the same at one node, and rounding inside rpart favours the later.
TIED_IN_RPART = {"glass.deep"}


@pytest.mark.parametrize("case", cases("c50"))
def test_c50(case):
    name, want = case.split(".")[0], answer("c50", case)
    options = want["options"]
    model = C50Classifier(
        output="rules" if options["rules"] else "tree",
        group_symbolics=options["subset"],
        trials=options["trials"],
        pruning_severity=round(100 * (1 - options["CF"])),
        min_records=options["minCases"],
        global_pruning=not options["noGlobalPruning"],
        winnow=options["winnow"],
        costs={(cost["actual"], cost["predicted"]): cost["cost"] for cost in options.get("costs", [])},
    ).fit(*load(name))
    test, (train, actual) = load(name, "test")[0], load(name)
    predicted = model.predict(test)
    assert model.size_ == want["size"]
    assert list(predicted) == want["predictions"]
    assert (model.predict(train) != actual).sum() == want["train_errors"]
    if not options["rules"]:
        confidence = model.predict_proba(test)[
            np.arange(len(test)), np.searchsorted(model.classes_, predicted)
        ]
        assert confidence == pytest.approx(want["confidence"], abs=2e-4)


@pytest.mark.parametrize(
    ("seed", "classes", "gaps", "trials", "expected"),
    [
        (1, 3, 0.1, 1, [(60, 4870)]),
        (2, 3, 0.1, 1, [(28, 3057)]),
        (1, 5, 0, 3, [(145, 5382), (125, 5405), (131, 6295)]),
        (3, 5, 0, 3, [(140, 5473), (117, 5172), (117, 5094)]),
    ],
)
def test_c50_rules_with_gaps_and_after_boosting_gives_records_up(seed, classes, gaps, trials, expected):
    """The real program's count of rules and their summed cover, by trial. Unequal weights prevent ties."""
    weights = 1 + np.arange(2000) * 0.618034 % 1 if trials > 1 else None
    model = C50Classifier("rules", trials=trials).fit(*mixed(seed, 2000, classes, gaps), weights).model_
    assert [(len(each), round(each.rules["cover"].sum())) for each in model.rule_sets] == expected


def test_c50_rules_with_grouping_drop_unmet_levels_of_an_ordinal_too():
    rules = C50Classifier("rules", group_symbolics=True).fit(*mixed(2, 2000)).rules()
    assert [rules.count(f"grade = {level}") for level in ("low", "fair", "mid", "good", "top")] == [
        11,
        2,
        10,
        4,
        5,
    ]


@pytest.mark.parametrize("case", cases("c45"))
def test_c45(case):
    name, want = case.split(".")[0], answer("c45", case)
    model = C45Classifier().fit(*load(name))
    tree = model.model_.trees[0]
    assert model.size_ == want["size"]
    assert list(model.predict(load(name, "test")[0])) == want["predictions"]
    for node, branch in zip(np.argsort(tree.numbers)[1:], want["nodes"], strict=True):
        condition = model.model_.condition(node)
        assert (condition.field.name, condition.values[0]) == (
            branch["field"],
            pytest.approx(branch["operand"]),
        )
        if "n" in branch:
            assert tree.nodes["weight"][node] == pytest.approx(branch["n"], abs=0.006)


def fit_as_rpart(case, **settings):
    options = answer("cart", case)["options"]
    kind = CARTRegressor if options["method"] == "anova" else CARTClassifier
    limits = {"min_parent": options["minsplit"], "min_child": options["minbucket"], "cp": options["cp"]}
    return kind(max_depth=30, **limits, **settings).fit(*load(case.split(".")[0]))


@pytest.mark.parametrize("case", cases("cart"))
def test_cart(case):
    want, model = answer("cart", case), fit_as_rpart(case, pruning="none")
    assert model.size_ == want["size"]
    assert list(model.predict(load(case.split(".")[0], "test")[0])) == pytest.approx(want["predictions"])
    sequence = model.model_.sequence
    assert sequence.cp == pytest.approx([row["cp"] for row in want["cptable"]])
    assert sequence.leaves == tuple(row["nsplit"] + 1 for row in want["cptable"])
    assert sequence.training_error == pytest.approx([row["rel_error"] for row in want["cptable"]])
    if case not in TIED_IN_RPART:
        total = sum(want["importance"].values())
        assert model.model_.importance == pytest.approx(
            {name: sum / total for name, sum in want["importance"].items()}
        )


@pytest.mark.parametrize("name", ["iris", "ozone", "penguins", "servo", "stagec", "votes"])
def test_cart_cross_validation_on_rparts_folds(name, monkeypatch):
    monkeypatch.setattr(
        Training, "dealt", lambda training, shares, seed: np.arange(len(training.weights)) % 10
    )
    table = answer("cart", f"{name}.default")["cptable"]
    sequence = fit_as_rpart(f"{name}.default", standard_errors=1).model_.sequence
    errors, spreads = np.array([[row["xerror"], row["xstd"]] for row in table]).T
    assert sequence.validated_error == pytest.approx(errors)
    assert sequence.standard_error == pytest.approx(spreads)
    assert sequence.chosen == np.flatnonzero(errors <= errors.min() + spreads[errors.argmin()])[0]


def root_split(estimator):
    model = estimator.model_
    root = model.trees[0].nodes[0]
    return str(model.condition(1)), round(root["score"] / root["weight"], 4)


def test_id3_on_buy_computer():
    estimator = ID3Classifier().fit(*textbook("buy_computer"))
    rules = {
        " and ".join(map(str, rule.conditions)): rule.confidence for rule in estimator.model_.rules().rules
    }
    assert root_split(estimator)[1] == 0.2467
    assert rules == {
        "age = middle_aged": 1,
        "age = youth and student = no": 1,
        "age = youth and student = yes": 1,
        "age = senior and credit_rating = fair": 1,
        "age = senior and credit_rating = excellent": 1,
    }


@pytest.mark.parametrize(
    ("cut_by", "split"), [("gain", ("age <= 37", 0.1928)), ("gain_ratio", ("age <= 62.5", 0.1134))]
)
def test_lecture_cuts(cut_by, split):
    inputs, target = textbook("buy_computer_ages")
    lecture = C45Classifier(
        min_records=1, pruning="none", cut_by=cut_by, threshold="midpoint", threshold_charge=False
    )
    assert root_split(lecture.fit(inputs[["age"]], target)) == split


def test_server_room():
    inputs, target = textbook("server_room")
    assert root_split(ID3Classifier().fit(inputs[["室内温度"]].astype(str), target))[1] == 0.6955
