"""Seeded tables with every kind of field, for property tests."""

import numpy as np
import pandas as pd

from workbench.data.profile import as_target
from workbench.data.table import Table


def table_of(inputs, target):
    """The target keeps its name if it has one, and is otherwise `y`."""
    name = getattr(target, "name", "y")
    table = Table.from_frame(inputs.assign(**{name: target}))
    return table.with_fields(as_target(table.schema[name]))


def mixed(seed, rows=300, classes=3, gaps=0.0):
    """`classes` 0 gives a continuous target."""
    rng = np.random.default_rng(seed)
    fine, tied, few = rng.normal(size=rows), rng.exponential(30, rows).round(), rng.integers(0, 7, rows)
    group, grade, flag = rng.integers(0, 6, rows), rng.integers(0, 5, rows), rng.integers(0, 2, rows)
    effects = rng.normal(size=5)
    score = effects[0] * fine + effects[1] * (tied > 20) + effects[2] * few / 3 + effects[3] * grade / 2
    score = score + rng.normal(size=6)[group] + effects[4] * flag + rng.normal(size=rows) * 0.7
    inputs = pd.DataFrame(
        {
            "noise": rng.random(rows),
            "fine": fine,
            "tied": tied,
            "few": few.astype(float),
            "group": pd.Categorical.from_codes(group, list("abcdef")),
            "grade": pd.Categorical.from_codes(grade, ["low", "fair", "mid", "good", "top"], ordered=True),
            "flag": pd.Categorical.from_codes(flag, ["no", "yes"]),
        }
    )
    inputs = inputs.mask(rng.random(inputs.shape) < gaps)
    if not classes:
        return inputs, pd.Series(score, name="y")
    return inputs, pd.Series(
        pd.qcut(score, classes, labels=[f"c{number:02d}" for number in range(classes)]), name="y"
    )
