"""What is done to a tree in the window remembers the records that were in view."""

from tests.gui.test_inspector import Inspection
from tests.streams import csv_source, customers, last_result, target
from workbench.evaluation.results import Records
from workbench.gui.views.subject import Subject
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import NODES
from workbench.task import Task


def test_a_tree_shows_no_test_figures_for_records_that_it_learnt_from(tmp_path):
    typed = csv_source(customers(), tmp_path / "c.csv"), target("buys")

    def held_out(*before):
        model = last_result(*typed, *before, NODES["c50"]()).model
        table = last_result(*typed, PartitionNode(), NuggetNode(model=model)).table
        return Subject(model, table, None, 0, Task()).held_out

    assert (held_out(), held_out(PartitionNode())) == (None, Records.TESTING)


def test_an_edit_is_not_tested_on_records_that_a_new_seed_holds_out(user, tmp_path):
    source = csv_source(customers(), tmp_path / "c.csv")
    seen = Inspection(user, source, target("buys"), PartitionNode(), NODES["c50"]())

    def cut():
        seen.pick(int(seen.model.trees[0].parents[-1]))
        seen.press("Cut Branch")

    def measured_on():
        return user.document.finished[seen.ids[-1]].result.output.evaluations[0].headline.records

    cut()
    assert measured_on() is Records.TESTING
    with user.document.edit("Seed") as stream:
        stream.configure(seen.ids[2], PartitionNode(seed=1))
    user.run()
    assert measured_on() is Records.ALL
    seen.press("Edits (1)")
    seen.push(seen.panel.edits.remove_all)
    seen.press("Why")
    cut()
    assert seen.node.edits and measured_on() is Records.TESTING
