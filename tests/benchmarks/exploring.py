"""The graphs and output nodes on a million rows, beside bare library calls, and the window's pauses.

python -m tests.benchmarks.exploring [ROWS]
"""

import gc
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score, roc_curve

from tests.streams import target, through
from workbench.nodes import exploring
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.nodes.sources import source_for
from workbench.stream.node import Context
from workbench.task import Task

NUMBERS = [f"x{number}" for number in range(8)]
CASES = {
    "Distribution": exploring.DistributionNode(field="region"),
    "Distribution of IDs": exploring.DistributionNode(field="id", color=""),
    "Histogram": exploring.HistogramNode(field="x0", color=""),
    "Histogram, coloured": exploring.HistogramNode(field="x0"),
    "Plot": exploring.PlotNode(x="x0", y="x1"),
    "Data Audit": exploring.AuditNode(),
    "Matrix": exploring.MatrixNode(rows="region"),
    "Statistics": exploring.StatisticsNode(),
    "Statistics, Spearman": exploring.StatisticsNode(correlation="spearman", fields=tuple(NUMBERS[:4])),
    "Evaluation": exploring.EvaluationNode(),
}


def records(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, len(NUMBERS))), columns=NUMBERS)
    frame["buys"] = np.where(frame.x0 + frame.x1 * frame.x2 + random.normal(size=rows) > 1, "yes", "no")
    frame["x1"] = frame.x1.mask(random.random(rows) < 0.05)
    frame["region"] = random.choice([f"region {number}" for number in range(30)], rows)
    return frame.assign(id=[f"c{number}" for number in range(rows)])


def bare_calls(frame, model, parts):
    def audit():
        for name in NUMBERS:
            np.histogram(frame[name].dropna(), 20)
        return (
            frame.describe(include="all"),
            frame.isna().sum(),
            frame[NUMBERS].nunique(),
            frame[NUMBERS].skew(),
        )

    def evaluation():
        scores, hits = (
            model.predict(frame, Task(), True).probabilities[:, 1],
            (frame.buys == "yes").to_numpy(),
        )
        return [
            (roc_curve(hits[rows], scores[rows]), roc_auc_score(hits[rows], scores[rows])) for rows in parts
        ]

    return {
        "Distribution": lambda: frame.groupby(["region", "buys"]).size(),
        "Distribution of IDs": frame.id.value_counts,
        "Histogram": lambda: np.histogram(frame.x0, 50),
        "Histogram, coloured": lambda: [
            np.histogram(each, 50, (-6, 6)) for _, each in frame.x0.groupby(frame.buys)
        ],
        "Plot": lambda: frame.groupby("buys")[["x0", "x1"]].corr(),
        "Data Audit": audit,
        "Matrix": lambda: chi2_contingency(pd.crosstab(frame.region, frame.buys)),
        "Statistics": lambda: (frame[NUMBERS].describe(), frame[NUMBERS].corr()),
        "Statistics, Spearman": lambda: (frame[NUMBERS[:4]].describe(), frame[NUMBERS[:4]].corr("spearman")),
        "Evaluation": evaluation,
    }


def seconds(call):
    def once():
        start = time.process_time()
        call()
        return time.process_time() - start

    return min(once() for _ in range(3))


def time_nodes(frame):
    built = NODES["cart"]().run([through(frame, target("buys"), PartitionNode())], Context())
    raw, context = through(frame, target("buys")), Context(input_scorings=(built.scorings,))
    bare = bare_calls(frame, built.model, built.table.partitions().values())
    print(f"{'CPU seconds':22}{'node':>8}{'bare':>8}{'ratio':>7}")
    for name, node in CASES.items():
        table = built.table if name == "Evaluation" else raw
        ours, theirs = seconds(lambda node=node, table=table: node.run([table], context)), seconds(bare[name])
        print(f"{name:22}{ours:8.3f}{theirs:8.3f}{ours / theirs:7.2f}")


def time_window(frame, folder):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication

    from workbench.gui.background import Background
    from workbench.gui.safety import share_interpreter
    from workbench.gui.window import MainWindow

    app, window = QApplication([]), MainWindow(folder)
    share_interpreter(window)
    window.showNormal()
    window.resize(1366, 740)
    frame.to_parquet(folder / "records.parquet")
    document, ids = window.workspace.current, []
    with document.edit("") as stream:
        for node in (
            source_for(folder / "records.parquet"),
            target("buys"),
            PartitionNode(),
            NODES["cart"](),
        ):
            ids.append(stream.add(node, after=ids[-1] if ids else None))
        nodes = {
            name: stream.add(node, after=ids[3 if name == "Evaluation" else 1])
            for name, node in CASES.items()
        }

    def longest_pause(node_id):
        window.running.run(document, [node_id])
        pause = own = idle = 0
        while idle < 20:
            start, own_start = time.perf_counter(), time.thread_time()
            app.processEvents()
            time.sleep(0.002)
            pause, own = max(pause, time.perf_counter() - start), max(own, time.thread_time() - own_start)
            idle = 0 if any(job.busy for job in window.findChildren(Background)) else idle + 1
        return pause, own

    longest_pause(ids[-1])
    gc.freeze()
    print(f"\n{'Longest pause, ms':22}{'clock':>8}{'CPU':>8}")
    for name, node_id in nodes.items():
        print(f"{name:22}" + "".join(f"{1000 * each:8.0f}" for each in longest_pause(node_id)))
        assert window.results.outputs.node_id == node_id
    document.history.setClean()


if __name__ == "__main__":
    made = records(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    time_nodes(made)
    with tempfile.TemporaryDirectory() as scratch:
        time_window(made, Path(scratch))
