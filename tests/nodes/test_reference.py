import pytest

from workbench.nodes.reference import node_reference
from workbench.nodes.registry import NODES
from workbench.settings import pages


def line_of(key, setting):
    return next(line for line in node_reference(NODES[key]).splitlines() if f"(`{setting}`)" in line)


@pytest.mark.parametrize("key", NODES)
def test_every_setting_of_the_dialog_is_explained(key):
    text = node_reference(NODES[key])
    assert all(f"(`{name}`)" in text for names in pages(NODES[key]).values() for name in names)
    assert "PydanticUndefined" not in text and "is ." not in text


@pytest.mark.parametrize(
    ("key", "setting", "facts"),
    [
        ("c50", "output", "Choices: Decision tree / Rule set. Default: Decision tree."),
        ("c50", "pruning_severity", "Range: ≥ 0, ≤ 100. Default: 75. Applies when “Mode” is Expert."),
        ("c50", "winnow", "Default: No."),
        ("cart", "min_child", "Default: 1%."),
        ("cart", "seed", "Applies when “Pruning” is Cost-complexity."),
        ("aggregate", "statistic", "Default: Mean."),
    ],
)
def test_a_setting_is_told_in_the_dialogs_words(key, setting, facts):
    assert facts in line_of(key, setting)
