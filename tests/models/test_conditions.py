from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from workbench.data.table import Table
from workbench.models.conditions import Condition, merged

FRAME = pd.DataFrame(
    [(x, kind) for x in (*np.arange(-0.5, 4, 0.5), np.nan) for kind in (*"abc", None)], columns=["x", "kind"]
)
X, KIND = (Table.from_frame(FRAME).schema[name] for name in FRAME)
TESTS = [
    *(Condition(X, operator, (limit,)) for operator in ("<", "<=", ">", ">=") for limit in (1, 2)),
    Condition(X, "between", (0, 2)),
    Condition(X, "known", ()),
    *(Condition(KIND, "in", tuple(kinds)) for kinds in ("a", "ab", "bc")),
]
CONDITIONS = [
    *TESTS,
    *(replace(each, or_missing=True) for each in TESTS),
    *(Condition(field, "missing", ()) for field in (X, KIND)),
]


def meeting(conditions):
    return np.all([each.holds(FRAME) for each in conditions], axis=0).tolist()


@given(st.lists(st.sampled_from(CONDITIONS), min_size=1, max_size=6))
def test_merged_conditions_pick_the_same_records_with_one_set_or_two_bounds(conditions):
    fewer = merged(conditions)
    assert meeting(fewer) == meeting(conditions)
    names = [each.field.name for each in fewer]
    assert names.count("x") <= 2 and names.count("kind") <= 1


def test_of_two_bounds_on_one_number_the_strict_one_is_kept():
    both = [Condition(X, operator, (2,)) for operator in ("<=", "<")]
    assert merged(both) == merged(reversed(both)) == (both[1],)
