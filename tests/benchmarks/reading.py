"""Times the reader against the bare libraries. Run: python tests/benchmarks/reading.py

"Pause" is the longest that the main thread waits while a worker reads; "stop" is the longest
that Stop takes. Exits 1 if a target is missed.
"""

import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import python_calamine

from workbench.data.reading.reader import read
from workbench.data.writing import write_table
from workbench.task import Cancelled, Task

MOST_PAUSE, MOST_STOP = 0.1, 0.5


def generated(rows, messy=False):
    random = np.random.default_rng(0)
    columns = {f"x{n}": random.normal(size=rows).round(4) for n in range(10)}
    columns |= {f"n{n}": random.integers(0, 1000, rows) for n in range(5)}
    columns |= {f"c{n}": random.choice(["red", "green", "蓝色"], rows) for n in range(5)}
    frame = pd.DataFrame(columns)
    if messy:
        frame["c0"] = "id-" + frame.index.astype("str")
        frame["c1"] = (np.datetime64("2020-01-01") + random.integers(0, 2000, rows)).astype(str)
        frame["x0"] = frame["x0"].astype("str").mask(random.random(rows) < 0.1, "NA")
        frame["x1"] = frame["x1"].mask(random.random(rows) < 0.1)
    return frame


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def pause_and_stop(path, stop_after=None):
    task = Task()

    def work():
        with suppress(Cancelled):
            read(path, task=task).table()

    worker = threading.Thread(target=work)
    start = time.perf_counter()
    worker.start()
    pause = 0.0
    while worker.is_alive() and (stop_after is None or time.perf_counter() - start < stop_after):
        pause = max(pause, seconds(lambda: time.sleep(0.001)))
    task.cancel()
    return pause, seconds(worker.join)


def compare(title, path, bare, target):
    pairs = [(seconds(lambda: read(path)), seconds(bare)) for _repeat in range(5)]
    ours, theirs = map(min, zip(*pairs, strict=True))
    pause = pause_and_stop(path)[0]
    stop = max(pause_and_stop(path, ours * share)[1] for share in (0.1, 0.5, 0.8))
    print(
        f"{title}: {ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f} times (target {target}); "
        f"pause {pause * 1000:.0f} ms, stop {stop * 1000:.0f} ms"
    )
    return ours <= target * theirs and pause <= MOST_PAUSE and stop <= MOST_STOP


def bare_calamine(path):
    workbook = python_calamine.CalamineWorkbook.from_path(path)
    return list(workbook.get_sheet_by_index(0, load_merged_cells=False).iter_rows())


def main(folder):
    text, book, met = folder / "table.csv", folder / "table.xlsx", []
    for title, messy in (("CSV 1M x 20", False), ("CSV 1M x 20, with IDs, dates, gaps and quotes", True)):
        options = pyarrow.csv.WriteOptions(quoting_style="needed" if messy else "none")
        pyarrow.csv.write_csv(pa.table(generated(1_000_000, messy)), text, options)
        met.append(compare(title, text, lambda: pd.read_csv(text), 2))
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 5000)).round(4)).add_prefix("x")
    write_table(wide, text)
    met.append(compare("CSV 1,000 x 5,000", text, lambda: pd.read_csv(text), 2))
    write_table(generated(100_000), book)
    met.append(compare("xlsx 100k x 20", book, lambda: bare_calamine(book), 1.5))
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
