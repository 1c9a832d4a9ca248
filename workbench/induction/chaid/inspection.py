"""CHAID's own steps, for the inspector to call."""

import numpy as np

from workbench.induction.chaid.groups import compare
from workbench.induction.chaid.method import ChaidMethod, Merging
from workbench.induction.chaid.steps import write_offer
from workbench.induction.dataset import Data
from workbench.induction.draft import Draft, new_draft
from workbench.induction.kernel import kernel
from workbench.induction.significance import Outcome, log_p
from workbench.induction.tree import NODE, Floats, Longs, Tree
from workbench.induction.workspace import SIDES, Search


def offered_splits(method: ChaidMethod, data: Data, search: Search) -> Tree:
    """A node for each field, with its offer if it has one."""
    nodes = np.zeros(len(data.fields), NODE)
    draft = new_draft(0, 0, len(search.routes), len(search.routes))._replace(nodes=nodes)
    _write_offers(method, data, search, draft)
    return Tree(nodes, np.zeros((len(nodes), 0)), draft.tests, draft.routes)


def tested(merging: Merging, rows: Floats) -> tuple[Outcome, float]:
    """The test over these groups' rows, and the logarithm of its p."""
    return _test(
        merging, rows.flatten(), np.arange(len(rows), dtype=np.int64), np.empty(SIDES + 3 * len(rows))
    )


@kernel
def _write_offers(method: ChaidMethod, data: Data, search: Search, draft: Draft) -> None:
    for index in range(len(data.fields)):
        if search.offers[index]["branches"]:
            write_offer(method, data, search, index, draft, index)


@kernel
def _test(merging: Merging, rows: Floats, members: Longs, spare: Floats) -> tuple[Outcome, float]:
    outcome = compare(merging, rows, members, len(members), spare)
    return outcome, log_p(outcome[0], outcome[1], outcome[2])
