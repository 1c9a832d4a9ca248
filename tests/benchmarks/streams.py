"""What a stream costs over plain Python, and what the very first run costs.

python -m tests.benchmarks.streams
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.shapes import numeric
from tests.benchmarks.trees import seconds
from tests.streams import chain, target
from workbench import C50Classifier, read_table
from workbench.nodes.documents import load_stream
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.sources import source_for
from workbench.resources import demo_stream
from workbench.stream.runner import Runner


def from_python(path):
    table = read_table(path)
    C50Classifier().fit(table.drop(columns="y"), table["y"])


def run(stream):
    for status in Runner().run(stream.graph).values():
        if status.error:
            raise status.error


def main():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "workbench", "run", demo_stream()]
        for cache in "empty", "filled":
            start = time.perf_counter()
            subprocess.run(
                command, env=os.environ | {"NUMBA_CACHE_DIR": folder}, capture_output=True, check=True
            )
            taken = time.perf_counter() - start
            print(f"`workbench run` of the Students stream, kernel cache {cache}: {taken:.1f} s")
        run(students := load_stream(demo_stream()))
        print(f"The Students stream in a running program: {1000 * seconds(lambda: run(students)):.0f} ms")
        numeric(np.random.default_rng(1), 1_000_000).to_csv(path := Path(folder, "table.csv"), index=False)
        stream, _ids = chain(source_for(path), target("y"), MODELING_NODES["c50"]())
        from_python(path)
        plain, streamed = seconds(lambda: from_python(path)), seconds(lambda: run(stream))
        print(
            f"A million rows: the stream {streamed:.2f} s, Python {plain:.2f} s, ratio {streamed / plain:.2f}"
        )


if __name__ == "__main__":
    main()
