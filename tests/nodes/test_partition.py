import pandas as pd
import pytest

from tests.streams import chain, csv_source, customers, last_result, target, through
from workbench.data.fields import Role
from workbench.errors import WorkbenchError
from workbench.nodes.partition import PartitionNode
from workbench.stream.runner import keys


@pytest.mark.parametrize("name", ["buys", "spend"])
def test_the_parts_are_the_same_before_and_after_type(tmp_path, name):
    source = csv_source(customers(), tmp_path / "a.csv")
    after = last_result(source, target(name), PartitionNode()).table
    before = last_result(source, PartitionNode(), target(name)).table
    unstratified = last_result(source, target(name), PartitionNode(stratified=False)).table
    assert after.training_rows().sum() == 210
    assert (before.training_rows() == after.training_rows()).all()
    assert (unstratified.training_rows() != after.training_rows()).any()


def test_a_new_target_downstream_makes_the_partition_stale(tmp_path):
    stream, ids = chain(csv_source(customers(), tmp_path / "a.csv"), PartitionNode(), target("buys"))
    before = keys(stream.graph)
    stream.configure(ids[2], target("region"))
    assert [keys(stream.graph)[each] == before[each] for each in ids] == [True, False, False]


def test_a_users_own_field_named_partition_is_kept():
    table = through(pd.DataFrame({"Partition": list("ab") * 5}), PartitionNode(), PartitionNode(testing=50))
    assert table.frame["Partition"].tolist() == list("ab") * 5
    assert [field.role for field in table.schema] == [Role.INPUT, Role.NONE, Role.PARTITION]
    assert table.training_rows().sum() == 5


def test_some_records_must_be_left_to_learn_from():
    with pytest.raises(WorkbenchError, match="no records to learn from"):
        PartitionNode.checked(testing=60, validation=40)
