"""The fields that a node counts into a table: their entropies, all at once, and each one's split.

The table stands column by column: one for each class at the node, then their sum. So every pass over it
is long and uses vector instructions, however few the classes and however short the fields.
A field has a row for each code, one for its missing values and one for all its known values. The rows of
a field that is cut hold what lies at or below each code; what lies above follows after all the fields.
"""

import numpy as np

from workbench.induction.dataset import CONTINUOUS, ORDERED, Data
from workbench.induction.gain.entropy import WHOLE, Cut, Limits, split_information, take_logs
from workbench.induction.gain.method import C50, GainMethod
from workbench.induction.kernel import helper, inlined
from workbench.induction.lists import POSITION, add_up
from workbench.induction.tree import Floats, Structs
from workbench.induction.workspace import Search

# Of `Search.tables`: the weights, x lg x of each, and the impurity of each row.
WEIGHTS, LOGS, IMPURITIES = 0, 1, 2


@inlined
def is_cut(method: GainMethod, kind: int, levels: int) -> bool:
    return (kind == CONTINUOUS) | ((kind == ORDERED) & (levels > 2) & (method.program == C50))


@helper
def column_height(method: GainMethod, data: Data) -> int:
    height = data.table_rows
    for field in data.fields:
        height += field["levels"] * (field["row"] >= 0) * is_cut(method, field["kind"], field["levels"])
    return height


@helper
def count_table(method: GainMethod, data: Data, search: Search, records: Structs, classes: int) -> int:
    """Fill all three tables, and return the height of a column.

    Data without cells has been counted elsewhere, as on a cluster, and its counts are taken as they are.
    """
    table, logs, impurity = search.tables[WEIGHTS], search.tables[LOGS], search.tables[IMPURITIES]
    height = column_height(method, data)
    for cell in range(classes * height if len(data.first_rows) else 0):
        table[cell] = 0.0
    add_up(data, records, search.channel, search.amount, table, classes, 1, height)
    for label in range(classes):
        column, above = table[label * height :], data.table_rows
        for field in data.fields:
            if field["row"] < 0:
                continue
            first, levels = field["row"] & POSITION, field["levels"] & POSITION
            column[first + levels + 1] = known = search.totals[WHOLE, label] - column[first + levels]
            if is_cut(method, field["kind"], levels):
                below = 0.0
                for level in range(levels):
                    column[first + level] = below = below + column[first + level]
                    column[(above + level) & POSITION] = known - below
                above += levels
    sums = table[classes * height :]
    for row in range(height):
        sums[row] = 0.0
    for label in range(classes):
        column = table[label * height :]
        for row in range(height):
            sums[row] += column[row]
    take_logs(table, logs, (classes + 1) * height)
    for label in range(-1, classes):
        column = logs[(classes if label < 0 else label) * height :]
        for row in range(height):
            impurity[row] = column[row] if label < 0 else impurity[row] - column[row]
    return height


@inlined
def best_table_cut(
    lows: Floats, low_impurity: Floats, high_impurity: Floats, levels: int, limits: Limits
) -> Cut:
    """`lows` is the weight up to each code. The position is the first code on the high side."""
    known, impurity = lows[levels + 1], low_impurity[levels + 1]
    best, merit, choices = -1, -np.inf, 0
    for level in range(levels - 1):
        low = lows[level]
        is_admissible = (
            (lows[level + 1] > low) & (low > 0) & (low >= limits.low) & (known - low >= limits.high)
        )
        score = impurity - low_impurity[level] - high_impurity[level]
        if limits.by_ratio and is_admissible:
            score *= limits.weight / split_information(limits.weight, known, low)
        wins = is_admissible & (score > merit + limits.tie)
        best, merit, choices = level if wins else best, score if wins else merit, choices + is_admissible
    if best < 0:
        return Cut(-1, 0.0, 0.0, choices)
    return Cut(best + 1, impurity - low_impurity[best] - high_impurity[best], lows[best], choices)
