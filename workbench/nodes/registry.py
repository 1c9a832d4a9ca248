"""Every kind of node."""

from workbench.models.learners import LEARNERS
from workbench.nodes.exploring import EXPLORING
from workbench.nodes.exports import EXPORTS
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.modeling import modeling_node
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.select import SelectNode
from workbench.nodes.sources import SOURCES
from workbench.nodes.type import TypeNode
from workbench.stream.node import Node, Palette

MODELING_NODES = {key: modeling_node(learner) for key, learner in LEARNERS.items()}

_KINDS: list[type[Node]] = [
    *SOURCES,
    SelectNode,
    TypeNode,
    FilterNode,
    FillerNode,
    PartitionNode,
    *MODELING_NODES.values(),
    NuggetNode,
    TableNode,
    AnalysisNode,
    *EXPLORING,
    *EXPORTS,
]

NODES = {kind.key: kind for kind in _KINDS}


def palette_nodes(palette: Palette) -> list[type[Node]]:
    return [kind for kind in _KINDS if kind.palette is palette and kind.listed]
