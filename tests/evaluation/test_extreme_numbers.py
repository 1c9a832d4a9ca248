"""Numbers whose squares overflow or vanish give the figures of ordinary ones, to scale."""

import pytest

from tests.preparing import after
from tests.streams import customers, target
from workbench.errors import WorkbenchError
from workbench.nodes.auto_model import AutoModelNode
from workbench.nodes.feature_selection import FeatureSelectionNode
from workbench.nodes.outputs import AnalysisNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.scaling import NormalizeNode, PcaNode

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("factor", [1e120, 1e200, 1e-200])]


def scaled(factor):
    frame = customers(60)
    return frame.assign(spend=frame.spend * factor)


def test_errors_scale_with_the_target(factor):
    def figures(factor):
        nodes = target("spend"), FeatureSelectionNode(), MODELING_NODES["linear"](), AnalysisNode(folds=3)
        part = after(scaled(factor), *nodes).output.evaluations[0].headline
        errors = part.figures.rmse, part.figures.baseline_rmse, part.standard_error
        return [part.figures.r2, *(each / factor for each in errors)]

    assert figures(factor) == pytest.approx(figures(1))


def test_auto_model_ranks_the_learners_that_can_cope(factor):
    standings = after(scaled(factor), target("spend"), AutoModelNode(folds=2)).output.standings
    assert standings.expected == pytest.approx(standings.ranked[0].measures.score, rel=0.5, abs=0)


@pytest.mark.parametrize("key", ["cart", "chaid"])
def test_a_tree_asks_for_the_target_to_be_rescaled(factor, key):
    with pytest.raises(WorkbenchError, match="Rescale it"):
        after(scaled(factor), target("spend"), MODELING_NODES[key]())
    assert (
        after(
            scaled(factor), target("spend"), NormalizeNode(fields=("spend",)), MODELING_NODES[key]()
        ).model.size
        > 1
    )


def test_standard_scores_do_not_depend_on_the_unit(factor):
    usual, found = (
        after(scaled(each), PcaNode(supersede=False), NormalizeNode(method="z")).table.frame
        for each in (1, factor)
    )
    for name in ("spend_Z", "PC1"):
        assert found[name].abs().tolist() == pytest.approx(usual[name].abs().tolist())
