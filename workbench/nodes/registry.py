"""Every kind of node."""

from importlib.util import find_spec

from workbench.nodes.exports import EXPORTS
from workbench.nodes.modeling import ModelingNode, modeling_node
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.sources import SOURCES
from workbench.nodes.type import TypeNode
from workbench.stream.node import Node, Palette

MODELING_NODES: dict[str, type[ModelingNode]] = {}
_NUGGET: list[type[Node]] = []
if find_spec("workbench.models.storage") and find_spec(
    "workbench.models.learners"
):  # until the learners land
    from workbench.models.learners import LEARNERS
    from workbench.nodes.nugget import NuggetNode

    MODELING_NODES = {key: modeling_node(learner) for key, learner in LEARNERS.items()}
    _NUGGET = [NuggetNode]

_KINDS: list[type[Node]] = [
    *SOURCES,
    TypeNode,
    PartitionNode,
    *MODELING_NODES.values(),
    *_NUGGET,
    TableNode,
    AnalysisNode,
    *EXPORTS,
]

NODES = {kind.key: kind for kind in _KINDS}


def palette_nodes(palette: Palette) -> list[type[Node]]:
    return [kind for kind in _KINDS if kind.palette is palette and kind.listed]
