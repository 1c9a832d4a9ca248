import numpy as np
import pandas as pd
import pytest

from tests.streams import target, through
from workbench.data.fields import Level, Role
from workbench.data.table import TESTING, TRAINING
from workbench.errors import WorkbenchError
from workbench.nodes.type import FieldEdit, TypeNode


def edited(values, **changes):
    return through(pd.DataFrame({"x": values}), TypeNode(edits=(FieldEdit(name="x", **changes),)))


@pytest.mark.parametrize("codes", [(0, 1), (1, 2), (0.0, 1.0)])
def test_a_target_of_two_codes_is_a_flag(codes):
    field = edited(codes * 5, role=Role.TARGET).target
    assert (field.level, field.values) == (Level.FLAG, codes)


def test_a_target_of_two_codes_can_be_kept_continuous():
    assert edited([0, 1] * 5, role=Role.TARGET, level=Level.CONTINUOUS).target.level is Level.CONTINUOUS


def test_missing_codes_leave_the_range_and_count_as_missing():
    field = edited([1.5, -99, 3.5, np.nan], missing_codes=("-99",)).schema["x"]
    assert (field.low, field.high, field.missing_share) == (1.5, 3.5, 0.5)


def test_a_target_that_is_two_codes_once_its_missing_code_is_gone_is_a_flag():
    assert edited([1, 2, 9] * 3, role=Role.TARGET, missing_codes=(9,)).target.values == (1, 2)


def test_text_becomes_continuous_once_its_stray_word_is_declared_missing():
    values = ["1", "2.5", "absent"]
    with pytest.raises(WorkbenchError, match="absent"):
        edited(values, level=Level.CONTINUOUS)
    assert edited(values, level=Level.CONTINUOUS, missing_codes=("absent",)).schema["x"].high == 2.5


def test_an_order_survives_values_that_come_and_go():
    field = edited(["低", "高", "中", "new"], level=Level.ORDINAL, order=("低", "gone", "中", "高")).schema[
        "x"
    ]
    assert field.values == ("低", "中", "高", "new")


def test_a_files_own_order_survives_a_change_of_level():
    values = pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"])
    assert edited(values, level=Level.ORDINAL).schema["x"].values == ("low", "mid", "high")


def test_a_screened_field_can_be_made_an_input():
    field = edited([f"name {number}" for number in range(20)], role=Role.INPUT).schema["x"]
    assert (field.role, field.level, len(field.values), field.reason) == (Role.INPUT, Level.NOMINAL, 20, "")


def test_a_typeless_field_has_no_role():
    assert edited([1, 5, 5], level=Level.TYPELESS, role=Role.INPUT).schema["x"].role is Role.NONE


@pytest.mark.parametrize(
    ("values", "level", "message"),
    [(list("abc"), Level.FLAG, "a flag has two"), (np.arange(20_000) / 7, Level.NOMINAL, "too many")],
)
def test_a_level_that_cannot_be_is_refused(values, level, message):
    with pytest.raises(WorkbenchError, match=message):
        edited(values, level=level)


def test_a_vanished_field_is_named():
    with pytest.raises(WorkbenchError, match="“收入” is no longer in the data"):
        through(pd.DataFrame({"x": [1]}), target("收入"))


@pytest.mark.parametrize(
    ("values", "changes"),
    [
        (["train", "test"], {}),
        (["训练集", "测试集"], {}),
        ([1, 2], {}),
        ([TRAINING, TESTING], {}),
        ([2024, 2023], {"level": Level.ORDINAL, "order": (2024, 2023)}),
    ],
)
def test_a_field_of_the_users_own_can_be_the_partition(values, changes):
    table = edited(values * 2, role=Role.PARTITION, **changes)
    assert table.training_rows().tolist() == [True, False] * 2
    assert table.partitions()[TESTING].tolist() == [False, True] * 2
    assert table.frame["x"].tolist() == values * 2


@pytest.mark.parametrize("values", [["a", "b"], [0, 1], [0.5, 1.5]])
def test_a_partition_field_is_never_guessed_at(values):
    with pytest.raises(WorkbenchError, match="cannot be the partition"):
        edited(values, role=Role.PARTITION)
