"""Running preparation nodes on frames, through the runner, as a stream would."""

from typing import ClassVar

import pandas as pd
import pydantic

from tests.streams import last_result
from workbench.data.table import Table
from workbench.stream.node import Node, Palette, Result
from workbench.stream.runner import Runner
from workbench.stream.stream import Stream


class Given(Node):
    """A source of a frame."""

    model_config = pydantic.ConfigDict(arbitrary_types_allowed=True)
    key: ClassVar[str] = "given"
    title: ClassVar[str] = "Given"
    palette: ClassVar[Palette] = Palette.SOURCES
    min_inputs: ClassVar[int] = 0
    max_inputs: ClassVar[int] = 0

    frame: pd.DataFrame

    def fingerprint(self):
        return str(id(self.frame))

    def run(self, inputs, context):
        return Result(Table.from_frame(self.frame))


def after(frame, *nodes):
    return last_result(Given(frame=pd.DataFrame(frame)), *nodes)


def joined(branches, *nodes):
    """Each branch is a frame and its nodes; all of them feed the first of `nodes`."""
    stream = Stream()
    last = joint = stream.add(nodes[0])
    for frame, *branch in branches:
        end = stream.add(Given(frame=pd.DataFrame(frame)))
        for node in branch:
            end = stream.add(node, after=end)
        stream.link(end, joint)
    for node in nodes[1:]:
        last = stream.add(node, after=last)
    statuses = Runner().run(stream.graph)
    for status in statuses.values():
        if status.error:
            raise status.error
    return statuses[last].result


def cells(result, name):
    return [None if pd.isna(cell) else cell for cell in result.table.frame[name]]
