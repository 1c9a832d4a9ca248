"""Each preparing node against the bare library call: `python -m tests.benchmarks.preparation [ROWS]`.

Both run in turn on the same frame of twelve columns, and the least CPU time of each counts.
"""

import sys
import time

import duckdb
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from tests.streams import target
from workbench.data.table import Table
from workbench.nodes.aggregate import AggregateNode, Summary
from workbench.nodes.append import AppendNode
from workbench.nodes.balance import BalanceNode
from workbench.nodes.binning import BinningNode
from workbench.nodes.derive import DeriveNode
from workbench.nodes.feature_selection import FeatureSelectionNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.merge import MergeNode
from workbench.nodes.reclassify import ReclassifyNode
from workbench.nodes.records import DistinctNode, SampleNode, SortKey, SortNode
from workbench.nodes.scaling import NormalizeNode, PcaNode
from workbench.nodes.select import SelectNode
from workbench.stream.node import Context

NUMBERS = tuple(f"x{at}" for at in range(7))
REPEATS = 5


def records(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(len(NUMBERS), rows)).T, columns=NUMBERS)
    return frame.assign(
        gappy=np.where(random.random(rows) < 0.1, np.nan, random.random(rows)),
        customer=random.integers(0, rows // 10, rows),
        region=pd.Categorical.from_codes(random.integers(0, 20, rows), [f"r{at}" for at in range(20)]),
        plan=pd.Categorical.from_codes(random.integers(0, 3, rows), list("abc")),
        y=pd.Categorical(np.where(frame.x0 + random.normal(size=rows) > 1, "yes", "no")),
    )


def cases(frame):
    customers = pd.DataFrame({"customer": np.random.default_rng(1).permutation(len(frame) // 10), "age": 1.5})
    numbers, zones = list(NUMBERS), {f"r{at}": f"zone{at % 3}" for at in range(20)}

    def sql(expression):
        return duckdb.from_df(frame).project(f"{expression} AS it").df()["it"]

    def boosted():
        rare = frame[frame.y == "yes"]
        return pd.concat([frame, rare.sample(len(frame) - 2 * len(rare), replace=True)])

    def entropy_tree():
        return DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=20).fit(
            frame[["x0"]], frame.y.cat.codes
        )

    condition, formula = "x0 > 0 AND region <> 'r3'", "x0 * x1 + ln(abs(x2) + 1)"
    summaries = (Summary(field="x0"), Summary(field="x1", statistic="max"))
    return [
        ("Select", SelectNode(condition=condition), lambda: frame[sql(condition)]),
        ("Sample", SampleNode(), lambda: frame.sample(frac=0.5)),
        ("Sort", SortNode(by=(SortKey(field="x0"),)), lambda: frame.sort_values("x0", kind="stable")),
        (
            "Distinct",
            DistinctNode(fields=("customer", "plan")),
            lambda: frame.drop_duplicates(["customer", "plan"]),
        ),
        ("Balance", BalanceNode(), boosted),
        (
            "Aggregate",
            AggregateNode(by=("customer",), summaries=summaries),
            lambda: frame.groupby("customer").agg(a=("x0", "mean"), b=("x1", "max"), n=("x0", "size")),
        ),
        ("Merge", MergeNode(), lambda: frame.merge(customers, "left"), customers),
        ("Append", AppendNode(), lambda: pd.concat([frame, frame], ignore_index=True), frame[::-1]),
        ("Append to itself", AppendNode(), lambda: pd.concat([frame, frame], ignore_index=True), frame),
        (
            "Filter",
            FilterNode(drop=("x1",), renames=(("x2", "z"),)),
            lambda: frame.drop(columns="x1").rename(columns={"x2": "z"}),
        ),
        ("Derive", DeriveNode(formula=formula), lambda: frame.assign(new=sql(formula))),
        ("Filler", FillerNode(fields=("gappy",)), lambda: frame.fillna({"gappy": frame.gappy.mean()})),
        (
            "Reclassify",
            ReclassifyNode(field="region", changes=tuple(zones.items())),
            lambda: frame.assign(region=frame.region.map(zones).astype("category")),
        ),
        ("Binning, width", BinningNode(fields=("x0",)), lambda: frame.assign(new=pd.cut(frame.x0, 10))),
        (
            "Binning, count",
            BinningNode(fields=("x0",), method="count"),
            lambda: frame.assign(new=pd.qcut(frame.x0, 10)),
        ),
        ("Binning, entropy", BinningNode(fields=("x0",), method="entropy"), entropy_tree),
        (
            "Normalize",
            NormalizeNode(fields=NUMBERS, method="z"),
            lambda: StandardScaler().fit_transform(frame[numbers]),
        ),
        (
            "PCA",
            PcaNode(fields=NUMBERS, keep="count", components=3),
            lambda: make_pipeline(StandardScaler(), PCA(3)).fit_transform(frame[numbers]),
        ),
        (
            "Feature Selection",
            FeatureSelectionNode(),
            lambda: f_classif(
                frame[[*numbers, "customer"]].assign(
                    gappy=frame.gappy.fillna(0), region=frame.region.cat.codes, plan=frame.plan.cat.codes
                ),
                frame.y.cat.codes,
            ),
        ),
    ]


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main(rows):
    frame = records(rows)
    table = target("y").run([Table.from_frame(frame)], Context()).table
    print(f"{rows:,} rows\n{'node':<18}{'node ms':>9}{'bare ms':>9}{'ratio':>7}")
    for title, node, bare, *others in cases(frame):
        inputs = [table, *map(Table.from_frame, others)]
        pairs = [(seconds(lambda: node.run(inputs, Context())), seconds(bare)) for _each in range(REPEATS)]  # noqa: B023
        ours, theirs = np.min(pairs, axis=0)
        print(f"{title:<18}{ours * 1000:>9.1f}{theirs * 1000:>9.1f}{ours / theirs:>7.2f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
