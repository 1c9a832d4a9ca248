import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve

from workbench.evaluation.curves import Ranking

both_kinds = st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=2, max_size=60).filter(
    lambda rows: len({hit for _score, hit in rows}) == 2
)


@given(both_kinds)
def test_tied_scores_give_scikit_learns_curves(rows):
    scores, hits = np.array([score / 7 for score, _hit in rows]), np.array([hit for _score, hit in rows])
    ranking = Ranking.of(scores, hits)
    false_rate, true_rate, thresholds = roc_curve(hits, scores, drop_intermediate=False)
    np.testing.assert_allclose(ranking.roc(), (false_rate, true_rate))
    np.testing.assert_array_equal(ranking.thresholds, thresholds)
    assert ranking.auc == pytest.approx(roc_auc_score(hits, scores))
    precision, recall, _thresholds = precision_recall_curve(hits, scores)
    shares = ranking.records[1:] / len(rows)
    np.testing.assert_allclose(ranking.response(shares), precision[-2::-1])
    np.testing.assert_allclose(ranking.gain(shares), recall[-2::-1])
    np.testing.assert_allclose(ranking.lift(shares), precision[-2::-1] / hits.mean())


def test_a_model_that_knows_nothing_gains_nothing_from_the_order_of_the_rows():
    ranking = Ranking.of(np.full(100, 0.3), np.arange(100) < 30)
    assert ranking.auc == 0.5
    assert ranking.gain([0.1, 0.5]) == pytest.approx([0.1, 0.5])
    assert ranking.lift([0, 0.1, 1]) == pytest.approx([1, 1, 1])


def test_profit_by_hand():
    ranking = Ranking.of(
        np.array([0.9, 0.9, 0.6, 0.6, 0.6, 0.6, 0.1, 0.1]), np.array([1, 1, 1, 1, 1, 0, 0, 0]) > 0
    )
    assert ranking.profit([0, 0.25, 0.5, 0.75, 1], 10, 5) == pytest.approx([0, 10, 15, 20, 10])
    assert ranking.thresholds[ranking.best_cut(10, 5)] == 0.6
    assert ranking.best_cut(1, 5) == 0
    assert ranking.perfect().gain([0.25, 0.625, 1]) == pytest.approx([0.4, 1, 1])


def test_there_is_no_auc_without_both_kinds():
    assert Ranking.of(np.array([0.1, 0.2]), np.array([True, True])).auc is None


def test_few_corners_draw_a_long_curve_with_rare_hits():
    random = np.random.default_rng(0)
    hits = random.random(200_000) < 0.005
    ranking = Ranking.of(random.normal(3 * hits), hits)
    false_rate, true_rate = ranking.roc()
    assert len(ranking.corners) < 1000
    drawn = np.trapezoid(true_rate[ranking.corners], false_rate[ranking.corners])
    assert drawn == pytest.approx(ranking.auc, abs=1e-3)
    assert np.diff(true_rate[ranking.corners]).max() <= 0.006
