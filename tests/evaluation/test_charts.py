import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, roc_auc_score

from tests.streams import chain, csv_source, customers, last_result, last_status, noise, target
from workbench.data.table import TESTING, TRAINING
from workbench.nodes.exploring import EvaluationNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.nodes.select import SelectNode
from workbench.stream.runner import Runner
from workbench.task import Task


@pytest.fixture
def start(tmp_path):
    return lambda name="buys", frame=None: (
        csv_source(customers(600) if frame is None else frame, tmp_path / "data.csv"),
        target(name),
        PartitionNode(),
    )


def aucs(report):
    sheet = report["ROC"].sheet
    return dict(zip(sheet["Curve"], sheet["AUC"], strict=True))


@pytest.mark.parametrize("learner", [NODES["cart"](), NODES["c50"](trials=3), NODES["c50"](output="rules")])
@pytest.mark.parametrize("hit", ["north", "西部"])
def test_each_partition_has_scikit_learns_auc_for_the_chosen_class(start, learner, hit):
    built = last_result(*start("region"), learner)
    frame, model = built.table.frame, built.model
    scores = model.predict(frame, Task(), probabilities=True).probabilities[:, model.target.values.index(hit)]
    expected = {
        title: pytest.approx(roc_auc_score(frame.region[rows] == hit, scores[rows]))
        for title, rows in (
            ("Testing", frame.Partition == TESTING),
            ("Training", frame.Partition == TRAINING),
        )
    }
    assert aucs(last_result(*start("region"), learner, EvaluationNode(hit=hit)).output) == expected


@pytest.mark.parametrize(
    ("names", "hit"), [(("no", "yes"), "yes"), ((0, 1), 1), (("否", "是"), "是"), (("bad", "good"), "bad")]
)
def test_the_automatic_hit_says_yes_or_else_is_the_rarer(start, names, hit):
    frame = customers().assign(buys=lambda rows: np.where(rows.age > 30, names[1], names[0]))
    report = last_result(*start(frame=frame), NODES["cart"](), EvaluationNode()).output
    assert report.choices[0].current == hit


def test_without_test_records_noise_is_cross_validated_to_chance(start):
    learner = NODES["cart"](max_depth=12, pruning="none")
    found = aucs(last_result(*start("y", noise(600, 4))[:2], learner, EvaluationNode()).output)
    assert found["Training"] > 0.75 and abs(found["Cross-validated"] - 0.5) < 0.08


def side_by_side(nodes, branches, judge):
    stream, ids = chain(*nodes)
    last = stream.add(judge)
    for branch in branches:
        at = ids[-1]
        for node in branch:
            at = stream.add(node, after=at)
        stream.link(at, last)
    return Runner().run(stream.graph)[last]


def test_models_in_parallel_branches_are_judged_as_each_is_alone(start):
    branches = [(NODES["c50"](),), (FilterNode(drop=("spend", "age")), NODES["cart"]())]
    alone = [last_result(*start(), *branch, EvaluationNode()).output for branch in branches]
    together = side_by_side(start(), branches, EvaluationNode()).result.output
    assert list(aucs(together).values()) == [auc for each in alone for auc in aucs(each).values()]
    assert len({(line.color, line.dash) for line in together["Lift"].chart.marks[:4]}) == 4

    result = side_by_side(start(), branches, AnalysisNode()).result
    alone = [last_result(*start(), *branch, AnalysisNode()).output.evaluations[0] for branch in branches]
    analysis = result.output
    assert [each.headline.figures.correct for each in analysis.evaluations] == [
        each.headline.figures.correct for each in alone
    ]
    second = analysis.beside(result.scorings[1].model)
    assert "age" in analysis.table.schema and "age" not in second.table.schema
    assert [each.headline.rows is not None for each in second.evaluations] == [False, True]


def test_twins_are_told_apart_and_a_model_before_the_fork_counts_once(start):
    twins = [(NODES["cart"](max_depth=1),), (NODES["cart"](max_depth=1, surrogates=0),)]
    analysis = side_by_side([*start(), NODES["cart"]()], twins, AnalysisNode()).result.output
    assert len({each.title for each in analysis.evaluations}) == len(analysis.evaluations) == 3
    assert "Input 2 brings no predictions" in side_by_side(start(), [twins[0], ()], AnalysisNode()).message


def test_a_nugget_prepares_raw_records_for_its_scores(start):
    frame = customers(600)
    frame.loc[::5, ["age", "spend"]] = np.nan
    nodes = (*start(frame=frame), FillerNode(), NODES["cart"]())
    nugget = NuggetNode(model=last_result(*nodes).model)
    expected = aucs(last_result(*nodes, EvaluationNode()).output)
    assert aucs(last_result(*nodes[:3], nugget, EvaluationNode()).output)["Testing"] == expected["Testing"]


def test_a_number_gets_points_and_residuals(start):
    nodes = (*start("spend"), NODES["cart"]())
    frame = last_result(*nodes).table.frame.query("Partition == @TESTING")
    report = last_result(*nodes, EvaluationNode(partitions="new")).output
    actual, predicted = frame.spend, frame["$R-spend"]
    points, residuals = (report[title].chart.marks[0] for title in ("Predicted vs Actual", "Residuals"))
    np.testing.assert_array_equal([points.x, points.y], [actual, predicted])
    np.testing.assert_array_equal([residuals.x, residuals.y], [predicted, actual - predicted])
    sheet = report["Residuals"].sheet
    assert sheet["MAE"] == [pytest.approx(mean_absolute_error(actual, predicted))]
    assert sheet["R²"] == [pytest.approx(r2_score(actual, predicted))]
    assert sum(report["Error Spread"].sheet["Testing"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("after", "said"),
    [
        ([EvaluationNode(hit="maybe")], "has no class “maybe”"),
        ([EvaluationNode(target="age")], "predicts “age”"),
        ([SelectNode(condition="buys = 'no'"), EvaluationNode(hit="yes")], "No record has buys = yes"),
        ([FilterNode(drop=("age", "spend")), EvaluationNode()], "changed or dropped"),
        (
            [
                FillerNode(fields=("region",), when="always", method="mode"),
                FillerNode(fields=("age", "spend"), when="always"),
                EvaluationNode(),
            ],
            "changed or dropped",
        ),
    ],
)
def test_what_cannot_be_charted_is_explained(start, after, said):
    assert said in last_status(*start(), NODES["c50"](), *after).message
