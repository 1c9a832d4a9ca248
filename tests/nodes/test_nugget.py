import pandas as pd

from tests.streams import customers, target, through
from workbench.models.c50 import C50
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.task import Task


def test_a_missing_code_of_the_new_data_is_scored_as_missing():
    nugget = NuggetNode(model=C50().fit(through(customers().drop(columns="spend"), target("buys")), Task()))
    new = pd.DataFrame({"age": [999, None], "region": "north"})
    declaring = TypeNode(edits=(FieldEdit(name="age", missing_codes=(999,)),))
    assert through(new, nugget).frame["$CC-buys"].nunique() == 2
    assert through(new, declaring, nugget).frame["$CC-buys"].nunique() == 1
