"""C&RT's own score for any number of candidate cuts."""

from workbench.induction.cart.search import split_score
from workbench.induction.kernel import kernel
from workbench.induction.tree import Floats


@kernel
def score_cuts(measure: int, lows: Floats, known: Floats, scores: Floats) -> None:
    """The rows are those of `search`: an amount for each class, the mass, and the number of records."""
    for cut in range(len(lows)):
        scores[cut] = split_score(measure, lows[cut], known, len(known) - 2)
