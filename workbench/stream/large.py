"""Running a node on a table that is not in memory. A kind of node can, once it has registered how."""

from functools import singledispatch

from workbench.cluster.table import LargeTable
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.stream.node import Context, Node, Result


@singledispatch
def run_large(node: Node, table: LargeTable, context: Context) -> Result:
    raise needs_sample(node)


def needs_sample(node: Node) -> WorkbenchError:
    message = _("{node} needs its records in memory, and this is a large table. Put a Sample node before it.")
    return WorkbenchError(message.format(node=_(node.title)))
