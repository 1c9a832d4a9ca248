"""A short day of the random user. WORKBENCH_RANDOM_ACTIONS=5000 makes it a long one."""

import os

import pytest

from tests.gui.random_user import RandomUser


@pytest.mark.parametrize("seed", [2])
def test_nothing_breaks_and_no_stale_result_looks_fresh(user, tmp_path, seed):
    somebody = RandomUser(user, seed, tmp_path)
    for _action in range(int(os.environ.get("WORKBENCH_RANDOM_ACTIONS", "80"))):
        somebody.act()
    somebody.start_over()
    assert somebody.results_compared
