import gc
import weakref
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

from tests.streams import chain, csv_source, customers, target
from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.nodes.exports import export_for
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.type import TypeNode
from workbench.stream.node import Node, Result
from workbench.stream.runner import Runner, State, keys
from workbench.task import Task

C50 = MODELING_NODES["c50"]


class Zeros(Node):
    key: ClassVar[str] = "zeros"
    title: ClassVar[str] = "Zeros"
    min_inputs: ClassVar[int] = 0
    rows: int = 1

    def run(self, inputs, context):
        return Result(Table.from_frame(pd.DataFrame({"x": np.zeros(self.rows)})))


class Stack(Node):
    key: ClassVar[str] = "stack"
    title: ClassVar[str] = "Stack"
    min_inputs: ClassVar[int] = 2
    max_inputs: ClassVar[None] = None

    def run(self, inputs, context):
        return Result(inputs[0], notes=tuple(str(len(table)) for table in inputs))


class Faulty(TypeNode):
    key: ClassVar[str] = "faulty"

    def run(self, inputs, context):
        raise KeyError("oops")


@pytest.fixture
def source(tmp_path):
    return csv_source(customers(), tmp_path / "customers.csv")


def ran(statuses):
    return [each for each, status in statuses.items() if status.state is State.DONE and not status.reused]


def test_only_what_changed_runs_again(source):
    stream, ids = chain(source, target("buys"), PartitionNode(), C50(), AnalysisNode())
    runner = Runner()
    first = runner.run(stream.graph)
    assert ran(first) == ids
    stream.rename(ids[1], "Fields")
    stream.move({ids[0]: (9, 9)})
    assert ran(runner.run(stream.graph)) == []
    stream.configure(ids[3], C50(output="rules"))
    assert [each for each in ids if keys(stream.graph)[each] != first[each].key] == ids[3:]
    second = runner.run(stream.graph)
    assert ran(second) == ids[3:]
    assert second[ids[2]].result.table is first[ids[2]].result.table


def test_a_changed_file_is_read_again(source):
    stream, ids = chain(source, TableNode())
    runner = Runner()
    runner.run(stream.graph)
    customers(40).to_csv(source.path, index=False)
    assert len(runner.run(stream.graph)[ids[1]].result.output) == 40


def test_a_vanished_file_is_named(source):
    stream, ids = chain(source, TableNode())
    runner = Runner()
    runner.run(stream.graph)
    source.path.unlink()
    status = runner.run(stream.graph)[ids[0]]
    assert isinstance(status.error, WorkbenchError)
    assert "customers.csv" in status.message


def test_a_failure_stops_only_what_is_downstream(source):
    stream, ids = chain(source, C50(), AnalysisNode())
    other = stream.add(TableNode(), after=ids[0])
    statuses = Runner().run(stream.graph)
    states = [statuses[each].state for each in [*ids, other]]
    assert states == [State.DONE, State.FAILED, State.SKIPPED, State.DONE]
    assert "No field is the target" in statuses[ids[1]].message


def test_our_own_fault_is_logged_and_contained(caplog):
    stream, ids = chain(Zeros(), Faulty())
    status = Runner().run(stream.graph)[ids[1]]
    assert (status.state, type(status.error)) == (State.FAILED, KeyError)
    assert "oops" in status.message
    assert "KeyError" in caplog.text


def test_only_the_targets_and_their_inputs_run():
    stream, ids = chain(Zeros(), TypeNode(), TableNode())
    assert list(Runner().run(stream.graph, [ids[1]])) == ids[:2]


def test_several_inputs_come_in_the_order_of_their_links():
    stream, (second, stack) = chain(Zeros(rows=2), Stack())
    assert "needs 2 inputs" in Runner().run(stream.graph)[stack].message
    stream.link(stream.add(Zeros(rows=1)), stack)
    statuses = Runner().run(stream.graph)
    assert statuses[stack].result.notes == ("2", "1")
    assert statuses[stack].result.table is statuses[second].result.table


def test_stop_keeps_what_was_done_and_the_next_run_goes_on(source):
    stream, ids = chain(
        source,
        target("buys"),
        C50(),
        AnalysisNode(),
    )
    runner, task = Runner(), Task()

    def stop_while_cross_validating(status):
        if "fold 2" in status.message:
            task.cancel()

    statuses = runner.run(stream.graph, None, task, stop_while_cross_validating)
    assert [status.state for status in statuses.values()] == [State.DONE] * 3 + [State.STOPPED]
    assert ran(runner.run(stream.graph)) == ids[3:]


def test_progress_is_told_for_each_node_and_for_the_whole(source):
    stream, ids = chain(source, target("buys"), C50(), AnalysisNode())
    whole, told = [], []
    Runner().run(stream.graph, None, Task(lambda done, doing: whole.append(done)), told.append)
    assert whole[0] == 0
    assert 0.9 < whole[-1] <= 1
    for node_id in ids:
        states = [status.state for status in told if status.node_id == node_id]
        assert list(dict.fromkeys(states)) == [State.WAITING, State.RUNNING, State.DONE]


def test_kept_results_take_no_share_of_the_progress():
    stream, ids = chain(Zeros(), TypeNode(), TableNode())
    runner, whole = Runner(), []
    runner.run(stream.graph, [ids[1]])
    runner.run(stream.graph, None, Task(lambda done, doing: whole.append(done)))
    assert whole == [0]


def test_results_past_the_budget_are_freed_oldest_first():
    runner = Runner(budget=5 * 2**20)
    streams = [chain(Zeros(rows=2**18 + extra))[0] for extra in range(3)]
    tables = [weakref.ref(next(iter(runner.run(stream.graph).values())).result.table) for stream in streams]
    gc.collect()
    assert [table() is not None for table in tables] == [False, True, True]


def test_the_latest_run_is_kept_whatever_the_budget():
    stream, _ids = chain(Zeros(), TypeNode())
    runner = Runner(budget=0)
    runner.run(stream.graph)
    assert ran(runner.run(stream.graph)) == []


def test_a_dialog_gets_its_fields_without_a_model_being_built(source):
    stream, ids = chain(source, target("buys"), C50(), TypeNode(), TableNode())
    runner = Runner()
    (sketched,) = runner.inputs(stream.graph, ids[4])
    statuses = runner.run(stream.graph)
    assert ran(statuses) == ids[2:]
    assert sketched.schema == statuses[ids[4]].result.output.schema


def test_a_dialog_is_told_which_node_failed(source):
    stream, ids = chain(source, target("gone"), C50())
    with pytest.raises(WorkbenchError, match=r"^Type: The field “gone”"):
        Runner().inputs(stream.graph, ids[2])


def test_a_node_replaces_its_own_file_but_asks_about_any_other(source, tmp_path):
    out = Path(tmp_path, "out.csv")
    stream, ids = chain(source, export_for(out))
    runner = Runner()
    for _run in range(2):
        assert runner.files_at_risk(stream.graph) == []
        assert ids[1] in ran(runner.run(stream.graph))
    out.write_text("mine")
    assert runner.files_at_risk(stream.graph) == [out]
    assert runner.run(stream.graph)[ids[1]].state is State.FAILED
    assert out.read_text() == "mine"
    assert runner.run(stream.graph, replace_files=[out])[ids[1]].state is State.DONE
