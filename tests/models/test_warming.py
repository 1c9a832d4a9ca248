import subprocess
import sys

import pytest

from workbench.models import warming

USED_BY_THE_CHILD = """
from workbench.child import serve
serve("compiling")
from workbench.induction import subtree
from workbench.induction.pruning import error_based
print(bool(error_based._prune.signatures), bool(subtree.grow_subtree.signatures))
"""


def test_the_child_compiles_pruning_and_leaves_growing_to_the_window():
    done = subprocess.run(
        [sys.executable, "-c", USED_BY_THE_CHILD], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["True", "False"]


@pytest.mark.parametrize(("ready", "threads", "children"), [(False, 2, 1), (True, 2, 0), (False, 1, 0)])
def test_a_child_helps_only_at_a_first_start_and_ends_with_the_window(monkeypatch, ready, threads, children):
    started = []

    def start_sleeper(_role):
        started.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]))
        return started[-1]

    monkeypatch.setattr(warming, "start_child", start_sleeper)
    monkeypatch.setattr(warming, "kernels_ready", lambda: ready)
    monkeypatch.setattr(warming, "thread_count", lambda: threads)
    with warming.compiling_ahead():
        assert [child.poll() for child in started] == [None] * children
    assert all(child.poll() for child in started)
