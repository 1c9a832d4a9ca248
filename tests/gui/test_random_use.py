"""A short day of the random user.

WORKBENCH_RANDOM_ACTIONS=5000 makes it a long one, and WORKBENCH_RANDOM_SEED another.
"""

import os

from tests.gui.random_user import RUNNABLE, RandomUser
from workbench.stream.runner import Runner

ACTIONS = int(os.environ.get("WORKBENCH_RANDOM_ACTIONS", "80"))
SEED = int(os.environ.get("WORKBENCH_RANDOM_SEED", "2"))


def test_nothing_breaks_and_no_stale_result_looks_fresh(user, tmp_path):
    somebody = RandomUser(user, SEED, tmp_path)
    for _action in range(ACTIONS):
        somebody.act()
    somebody.start_over()
    assert somebody.results_compared
    if ACTIONS >= 2000:
        assert somebody.kinds_run >= set(RUNNABLE)


def test_the_random_user_can_bring_every_kind_of_node_to_an_end(user, tmp_path):
    somebody, runner = RandomUser(user, 2, tmp_path), Runner()
    for key in RUNNABLE:
        graph = somebody.working_stream(key).graph
        assert key in [placed.node.key for placed in graph.nodes.values()]
        assert [each.message for each in runner.run(graph).values() if not each.result] == [], key


def test_a_question_does_not_hold_the_random_user_up(user, tmp_path):
    RandomUser(user, 2, tmp_path).start_over()
    user.press("Ctrl+W")
    assert not user.graph.nodes
