"""Which nodes rely on a field that a node before them renames or drops. Nothing is run to find out."""

from dataclasses import dataclass

from workbench.language import _
from workbench.stream.graph import Graph, NodeId


@dataclass(frozen=True)
class Lost:
    name: str
    text: str
    """Where the field went, and what to do."""


def lost_fields(graph: Graph) -> dict[NodeId, Lost]:
    gone_after: dict[NodeId, dict[str, str]] = {}
    found = {}
    for node_id in graph.order:
        placed, coming = graph.nodes[node_id], [gone_after[each] for each in graph.inputs(node_id)]
        anywhere = {name: text for gone in coming for name, text in gone.items()}
        if anywhere and (
            lost := [name for name in dict.fromkeys(placed.node.relies_on()) if name in anywhere]
        ):
            found[node_id] = Lost(", ".join(lost), " ".join(anywhere[name] for name in lost))
        # Another input of a Merge or Append may bring the field back.
        gone = {name: text for name, text in anywhere.items() if all(name in each for each in coming)}
        gone |= {old: _fate(old, new, placed.name) for old, new in placed.node.removes().items()}
        added = set(placed.node.adds())
        gone_after[node_id] = {name: text for name, text in gone.items() if name not in added}
    return found


def _fate(old: str, new: str | None, node: str) -> str:
    if new is None:
        message = _(
            "The field “{name}” is dropped by “{node}”. Keep it there, or open this node and do without."
        )
    else:
        message = _("The field “{name}” is renamed “{new}” by “{node}”. Open this node and use the new name.")
    return message.format(name=old, new=new, node=node)
