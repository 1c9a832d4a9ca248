"""Times the tree learners beside C5.0, rpart, scikit-learn and YDF, in one run.

    python -m tests.benchmarks.trees [--rows 20000 100000] [--shapes numeric ...] [--works c50 ...] [--seed 1]

C5.0 and rpart need `Rscript` on the PATH, with the packages C50, rpart and data.table; YDF needs `ydf`.
A peer that is absent is left out. `wide` gets a twentieth of the rows.
"""

import argparse
import importlib.util
import multiprocessing
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.benchmarks.shapes import SHAPES, categories
from workbench import C50Classifier, CARTClassifier, CARTRegressor

R_WORKS = ("c50", "c50-rules", "c50-boost", "cart", "cart-folds")
WORKS = (*R_WORKS, "sklearn", "ydf", "scoring", "growth", "memory")
# A peer's short fits are repeated until they add up to this.
_LEAST_PEER_SECONDS = 1.0
_LIKE_SIZE = 0.1
_MEMORY_VARIANTS = {
    "five decimals": lambda inputs, _chance: inputs,
    "no value repeated": lambda inputs, chance: inputs + chance / 1e5,
    "5% missing": lambda inputs, chance: inputs.mask(chance < 0.05),
}


def table_of(shape, rows, seed):
    table = SHAPES[shape](np.random.default_rng(seed), rows // 20 if shape == "wide" else rows)
    return table.drop(columns="y"), table["y"]


def ours(work, target):
    cart = partial(CARTRegressor if target.dtype == float else CARTClassifier, 30, 20, 7)
    return {
        "c50": C50Classifier(),
        "c50-rules": C50Classifier(output="rules"),
        "c50-boost": C50Classifier(trials=10),
        "cart": cart(pruning="none"),
        "cart-folds": cart(),
    }.get(work, cart(pruning="none", surrogates=0))


def seconds(call, most_runs=5):
    """The median of a few runs, or of fewer if they are slow."""
    runs = []
    while len(runs) < most_runs and sum(runs) < 2:
        start = time.perf_counter()
        call()
        runs.append(time.perf_counter() - start)
    return statistics.median(runs)


def our_fit(work, inputs, target):
    estimator = ours(work, target)
    taken = seconds(lambda: estimator.fit(inputs, target))
    model = estimator.model_
    if model.sequence:
        return taken, model.sequence.leaves[-1]
    return taken, model.model_copy(update={"trees": model.trees[:1]}).size


def r_fits(works, inputs, target):
    if not works or not shutil.which("Rscript"):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        inputs.assign(y=target).to_csv(csv := Path(folder, "table.csv"), index=False)
        command = ["Rscript", Path(__file__).with_name("peers.R"), csv, str(_LEAST_PEER_SECONDS), *works]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {work: (float(taken), int(size)) for work, taken, size in map(str.split, lines)}


def sklearn_tree(target):
    kind = DecisionTreeRegressor if target.dtype == float else DecisionTreeClassifier
    return kind(max_depth=30, min_samples_split=20, min_samples_leaf=7)


def python_fits(works, inputs, target):
    """These two keep the splits that change no prediction, so their sizes are not compared."""
    fits = {}
    if "sklearn" in works and inputs.select_dtypes(exclude="number").empty:
        fits["sklearn"] = seconds(lambda: sklearn_tree(target).fit(inputs, target)), None
    if "ydf" in works and importlib.util.find_spec("ydf"):
        import ydf

        task = ydf.Task.REGRESSION if target.dtype == float else ydf.Task.CLASSIFICATION
        learner = ydf.CartLearner("y", task, max_depth=31, min_examples=7, validation_ratio=0.0)
        table = inputs.assign(y=target)
        texts = {
            name: column.astype(object).fillna("")
            for name, column in table.select_dtypes(exclude="number").items()
        }
        table = table.assign(**texts)
        fits["ydf"] = seconds(lambda: learner.train(table, verbose=0)), None
    return fits


def compare(arguments):
    ratios = defaultdict(list)
    print("| Work | Table | Rows | Peer, s | Ours, s | Times faster | Peer's size | Our size |")
    print("|---|---|---|---|---|---|---|---|")
    for rows in arguments.rows:
        for shape in arguments.shapes:
            inputs, target = table_of(shape, rows, arguments.seed)
            works = [work for work in arguments.works if target.dtype != float or not work.startswith("c50")]
            peers = r_fits([work for work in works if work in R_WORKS], inputs, target)
            for work, (peer_time, peer_size) in (peers | python_fits(works, inputs, target)).items():
                taken, size = our_fit(work, inputs, target)
                ratios[work].append(peer_time / taken)
                unlike = " (unlike!)" if peer_size and abs(size / peer_size - 1) > _LIKE_SIZE else ""
                times = f"{peer_time:.2f} | {taken:.3f} | {peer_time / taken:.1f}"
                print(
                    f"| {work} | {shape} | {len(inputs):,} | {times} | {peer_size or ''} | {size}{unlike} |",
                    flush=True,
                )
    for work, found in ratios.items():
        print(f"{work}: least {min(found):.1f}x, geometric mean {statistics.geometric_mean(found):.1f}x")


def scoring(seed):
    inputs, target = table_of("numeric", 100_000, seed)
    new = table_of("numeric", 1_000_000, seed)[0]
    peer = seconds(partial(sklearn_tree(target).fit(inputs, target).predict, new))
    for work in "cart", "c50":
        taken = seconds(partial(ours(work, target).fit(inputs, target).predict, new))
        print(f"scoring a million rows, {work}: {taken:.3f} s against scikit-learn's {peer:.3f} s")


def growth(seed):
    for shape in "numeric", "customers", "survey":
        tables = [table_of(shape, rows, seed) for rows in (100_000, 1_000_000)]
        for work in "c50", "cart", "c50-rules":
            small, large = (our_fit(work, *table)[0] for table in tables)
            estimator = ours(work, tables[0][1]).fit(*tables[0])
            few, many = (seconds(partial(estimator.predict, inputs)) for inputs, _target in tables)
            print(
                f"ten times the rows, {work} on {shape}: "
                f"fit {large / small:.1f}x ({large:.2f} s), scoring {many / few:.1f}x"
            )
    times = []
    for levels in 100, 1000:
        table = categories(np.random.default_rng(seed), 100_000, levels)
        times.append(
            seconds(partial(C50Classifier(group_symbolics=True).fit, table.drop(columns="y"), table["y"]))
        )
    print(f"ten times the categories, with grouping: {times[1] / times[0]:.1f}x ({times[1]:.2f} s)")


def peak_memory(work, variant, seed):
    """In a process of its own, on Linux: the rise in resident memory, over the table's size."""

    def kilobytes(name):
        return int(Path("/proc/self/status").read_text().split(name + ":")[1].split()[0])

    inputs, target = table_of("numeric", 1_000_000, seed)
    inputs = _MEMORY_VARIANTS[variant](inputs, np.random.default_rng(seed).random(inputs.shape))
    ours(work, target).fit(inputs[:3000], target[:3000])
    Path("/proc/self/clear_refs").write_text("5")
    before = kilobytes("VmRSS")
    ours(work, target).fit(inputs, target)
    return 1024 * (kilobytes("VmHWM") - before) / inputs.memory_usage().sum()


def memory(seed):
    for work, variant in product(("c50", "cart", "c50-boost", "c50-rules"), _MEMORY_VARIANTS):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            ratio = process.submit(peak_memory, work, variant, seed).result()
        print(f"peak memory, {work} at 1M x 20, {variant}: {ratio:.1f}x the table")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[20_000, 100_000, 1_000_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--works", nargs="+", choices=WORKS, default=WORKS)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    inputs, target = table_of("skewed", 5000, 0)
    for work in R_WORKS:
        ours(work, target).fit(inputs, target).predict(inputs)  # compile first
    if set(arguments.works) - {"scoring", "growth", "memory"}:
        compare(arguments)
    for check in scoring, growth, memory:
        if check.__name__ in arguments.works:
            check(arguments.seed)


if __name__ == "__main__":
    main()
