"""Which nodes have an editor made by hand."""

from workbench.gui.dialogs.editor import Context, Editor
from workbench.gui.dialogs.filter_editor import FilterEditor
from workbench.gui.dialogs.nugget import NuggetSummary
from workbench.gui.dialogs.source import SourceEditor
from workbench.gui.dialogs.type_editor import TypeEditor
from workbench.nodes.filter import FilterNode
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.sources import Source
from workbench.nodes.type import TypeNode
from workbench.stream.node import Node

_EDITORS: dict[type[Node], type[Editor]] = {
    TypeNode: TypeEditor,
    FilterNode: FilterEditor,
    NuggetNode: NuggetSummary,
}


def special_editor(node: Node, context: Context) -> Editor | None:
    kind = SourceEditor if isinstance(node, Source) else _EDITORS.get(type(node))
    return kind(node, context) if kind else None
