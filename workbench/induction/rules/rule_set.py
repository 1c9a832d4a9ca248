"""A rule set in flat arrays."""

from dataclasses import dataclass

import numpy as np

from workbench.induction.tree import Ints, Structs

VOTE_UNIT = 1000

RULE = np.dtype(
    [
        ("label", "i4"),
        ("test", "i4"),  # its first condition
        ("tests", "i4"),
        ("vote", "i4"),  # its confidence, in thousandths
        ("cover", "f8"),
        ("errors", "f8"),
        ("lift", "f8"),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class RuleSet:
    """A condition is a test that sends the record to branch 0. A missing value meets none."""

    rules: Structs
    tests: Structs
    routes: Ints
    default: int
    classes: int

    def __len__(self) -> int:
        return len(self.rules)
