"""Times CHAID beside the Python package CHAID, and CHAID and QUEST beside our own C&RT.

    python -m tests.benchmarks.chaid [--peer PYTHON] [--rows 2000 100000] [--shapes numeric ...]

PYTHON is an interpreter that has the package CHAID. In its time, pandas codes any strings, and bins the
numbers that have over ten values, which it cannot do.
Both sides start from a DataFrame in memory, with the same limits, after a first fit that loads their code.
A time is the median of up to five fits. `wide` gets a twentieth of the rows.
With --processor-time, seconds are summed over threads; set OPENBLAS_NUM_THREADS=1, or its waiting ones count.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd

from tests.benchmarks.shapes import SHAPES
from tests.benchmarks.trees import table_of
from workbench import CARTClassifier, CARTRegressor, CHAIDClassifier, CHAIDRegressor, QUESTClassifier

_PEER = """
import math, statistics, sys, time
import pandas as pd
from CHAID import Tree

def fit(table):
    table, kinds = table.copy(), {name: name.split()[0] for name in table.columns[:-1]}
    start = clock()
    for name in table.filter(like=" text "):
        table[name] = pd.factorize(table[name])[0]
    for name in table.filter(like=" unbinned "):
        table[name] = pd.qcut(table[name], 10, labels=False, duplicates="drop")
    tree = Tree.from_pandas_df(
        table, kinds, "y", max_depth=5, dep_variable_type=sys.argv[2],
        min_parent_node_size=math.ceil(len(table) * 0.02), min_child_node_size=math.ceil(len(table) * 0.01),
    )
    leaves = sum(node.is_terminal for node in tree)
    return clock() - start, leaves

table, runs, clock = pd.read_csv(sys.argv[1]), [], getattr(time, sys.argv[3])
fit(table.iloc[:200, [0, -1]])
while len(runs) < 5 and sum(runs) < 2:
    taken, leaves = fit(table)
    runs.append(taken)
print(statistics.median(runs), leaves)
"""


def seconds(estimator, inputs, target, clock):
    runs = []
    while len(runs) < 5 and sum(runs) < 2:
        start = clock()
        estimator.fit(inputs, target)
        runs.append(clock() - start)
    return statistics.median(runs)


def peer_fit(python, inputs, target, patience, clock):
    """Its seconds and leaves; None if it does not finish in time."""
    columns = {}
    for name, column in inputs.items():
        if column.dtype == "category":
            columns[f"nominal {name}"] = column.cat.codes
        elif column.dtype == "str":
            columns[f"nominal text {name}"] = column
        else:
            columns[f"ordinal {'unbinned ' * (column.nunique() > 10)}{name}"] = column
    is_number = target.dtype == float
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(columns).assign(y=target if is_number else target.cat.codes)
        table.to_csv(csv := Path(folder, "table.csv"), index=False)
        command = [python, "-c", _PEER, csv, "continuous" if is_number else "categorical", clock.__name__]
        try:
            taken, leaves = subprocess.run(
                command, capture_output=True, check=True, timeout=patience
            ).stdout.split()
        except subprocess.TimeoutExpired:
            return None
    return float(taken), int(leaves)


def row(inputs, target, arguments):
    is_number = target.dtype == float
    chaid, cart = (CHAIDRegressor, CARTRegressor) if is_number else (CHAIDClassifier, CARTClassifier)
    estimator = chaid()
    ours = seconds(estimator, inputs, target, arguments.clock)
    cells = [f"{ours:.3f} ({estimator.size_})"]
    if arguments.peer:
        peer = peer_fit(arguments.peer, inputs, target, arguments.patience, arguments.clock)
        return cells + (
            [f"{peer[0]:.2f} ({peer[1]})", f"{peer[0] / ours:.0f}"] if peer else ["unfinished", ""]
        )
    others = chaid(method="exhaustive"), None if is_number else QUESTClassifier(), cart()
    timed = partial(seconds, inputs=inputs, target=target, clock=arguments.clock)
    return cells + [f"{timed(each):.3f} ({each.size_})" if each else "" for each in others]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--patience", type=float, default=600, help="seconds to wait for the peer")
    parser.add_argument(
        "--processor-time",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 100_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    arguments = parser.parse_args()
    for estimator in CHAIDClassifier(), QUESTClassifier(), CARTClassifier():
        estimator.fit(*table_of("skewed", 5000, 0))  # compile first
    titles = ["Package CHAID", "Times faster"] if arguments.peer else ["Exhaustive", "QUEST", "C&RT"]
    print("| Table | Rows | CHAID, s (leaves) |", " | ".join(titles), "|")
    print("|---" * (3 + len(titles)) + "|")
    for rows in arguments.rows:
        for shape in arguments.shapes:
            inputs, target = table_of(shape, rows, 1)
            print(
                f"| {shape} | {len(inputs):,} |", " | ".join(row(inputs, target, arguments)), "|", flush=True
            )


if __name__ == "__main__":
    main()
