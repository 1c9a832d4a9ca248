"""Training on a local cluster: on a table far larger than its memory, and against the in-memory core.

    python tests/benchmarks/cluster.py large [--rows N] [--memory MB] [--learner NAME]
    python tests/benchmarks/cluster.py fits [--rows N] [--memory MB] [--learner NAME]

Each time runs from Parquet files on disk to the finished model: reading, describing the fields, and learning
with the default settings, on two cores. Starting the workers and loading or compiling the kernels comes
before, and is timed apart. Memory is resident memory, with the libraries; processor time is that of all
processes. The files are made in a temporary folder, and deleted.
"""

import argparse
import os
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil

from workbench.cluster import learning, session
from workbench.cluster.table import LargeTable
from workbench.data.profile import as_target
from workbench.data.reading import ReadOptions
from workbench.data.reading.reader import read
from workbench.data.table import Table
from workbench.models.c50 import C50
from workbench.models.cart import CART
from workbench.task import Task

NUMBERS, ROWS_PER_FILE, WORKERS = 18, 125_000, 2
LEARNERS = {"cart": CART(), "cart-held-out": CART(validation="held_out"), "c50": C50()}


def records(rows, seed):
    """Eighteen numbers, one with gaps, two categories, and a class that five of them decide, with noise."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(NUMBERS, rows)).T, columns=[f"x{at}" for at in range(NUMBERS)])
    frame["region"] = pd.Categorical.from_codes(random.integers(0, 8, rows), list("abcdefgh"))
    frame["plan"] = pd.Categorical.from_codes(random.integers(0, 3, rows), ["basic", "plus", "top"])
    signal = frame.x0 + frame.x1 * (frame.x2 > 0) + 0.5 * frame.x3 + frame.region.isin(["a", "d"])
    frame["y"] = pd.Categorical.from_codes((signal + random.normal(size=rows) > 0.3) * 1, ["no", "yes"])
    frame.loc[random.random(rows) < 0.03, "x3"] = np.nan
    return frame


def write(folder, rows):
    """Returns the table's size in memory."""
    size = 0
    for number in range(rows // ROWS_PER_FILE):
        frame = records(ROWS_PER_FILE, number)
        frame.to_parquet(
            folder / f"{number:05}.parquet", compression=None, use_dictionary=["region", "plan", "y"]
        )
        size += frame.memory_usage().sum()
    return size


def aimed(table):
    return table.with_fields(as_target(table.schema["y"]))


@contextmanager
def measured(title, cluster=None):
    driver, peaks, done = psutil.Process(), {}, threading.Event()

    def watch():
        while not done.wait(0.1):
            for process in [driver, *driver.children(recursive=True)]:
                with suppress(psutil.Error):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)

    def processor():
        return sum(sum(each.cpu_times()[:2]) for each in [driver, *driver.children(recursive=True)])

    threading.Thread(target=watch, daemon=True).start()
    before = cluster and (cluster.passes, set(cluster.client.nthreads()))
    began, used, spent = time.perf_counter(), processor(), SimpleNamespace()
    yield spent
    done.set()
    spent.seconds, spent.used = time.perf_counter() - began, processor() - used
    line = f"{title:32}{spent.seconds:7.1f} s, {spent.used:7.1f} s of processor"
    line += f", peak {peaks.pop(driver.pid, 0) / 2**20:,.0f} MB here"
    if cluster:
        line += f" and {max(peaks.values()) / 2**20:,.0f} MB in a worker, {cluster.passes - before[0]} passes"
        line += f", {len(before[1] - set(cluster.client.nthreads()))} workers restarted"
    print(line, flush=True)


def started(arguments, folder):
    """With the kernels compiled and loaded in every worker."""
    began, cluster = time.perf_counter(), session.start_local(WORKERS, arguments.memory * 2**20)
    workers = set(cluster.client.nthreads())
    for number in range(4):
        records(2000, number).to_parquet(folder / f"warm{number}.pq")
    room, cluster.room = cluster.room, 2000 * 1300
    for key in arguments.learner:
        table = aimed(LargeTable.read(folder / "warm*.pq", ReadOptions(), Task()))
        learning.fit(LEARNERS[key], table, Task())
    cluster.room, restarted = room, len(workers - set(cluster.client.nthreads()))
    print(f"{'starting':32}{time.perf_counter() - began:7.1f} s, {restarted} workers restarted", flush=True)
    return cluster


def on_cluster(folder, key, cluster):
    with measured(f"{key}, on the cluster", cluster) as spent:
        table = aimed(LargeTable.read(folder / "*.parquet", ReadOptions(), Task()))
        return learning.fit(LEARNERS[key], table, Task()), spent


def large(folder, arguments):
    size, limit = write(folder, arguments.rows or 21_750_000), WORKERS * arguments.memory * 2**20
    print(f"{size / 2**20:,.0f} MB of records, {size / limit:.1f} times the workers' {limit / 2**20:,.0f} MB")
    cluster = started(arguments, folder)
    for key in arguments.learner:
        print(" ", on_cluster(folder, key, cluster)[0].summary())


def fits(folder, arguments):
    write(folder, arguments.rows or 2_000_000)
    pd.concat(map(pd.read_parquet, sorted(folder.glob("*.parquet")))).to_parquet(
        folder / "all.pq", index=False
    )
    cluster, new = started(arguments, folder), records(200_000, 10**6)
    for key in arguments.learner:
        LEARNERS[key].fit(aimed(Table.from_frame(records(50_000, 0))), Task())
        grown, there = on_cluster(folder, key, cluster)
        with measured(f"{key}, in memory") as here:
            model = LEARNERS[key].fit(aimed(read(folder / "all.pq").table()), Task())
        equal = (grown.predict(new, Task()).values == model.predict(new, Task()).values).mean()
        print(
            f"  {there.seconds / here.seconds:.1f} times the time; of processor, {there.used / here.used:.1f}"
        )
        print(
            f"  {grown.size:,} leaves against {model.size:,}; {equal:.3%} of new records get the same class"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("case", choices=["large", "fits"])
    parser.add_argument("--rows", type=int)
    parser.add_argument("--memory", type=int, default=500, help="of each worker, in MB")
    parser.add_argument("--learner", action="append", choices=LEARNERS)
    arguments = parser.parse_args()
    arguments.learner = arguments.learner or ["cart", "c50"]
    os.environ["WORKBENCH_THREADS"] = str(WORKERS)  # in memory; each worker has one
    with TemporaryDirectory(prefix="workbench-") as folder:
        {"large": large, "fits": fits}[arguments.case](Path(folder), arguments)
