"""Every kind of node."""

from workbench.models.learners import LEARNERS
from workbench.nodes.aggregate import AggregateNode
from workbench.nodes.append import AppendNode
from workbench.nodes.auto_model import AutoModelNode
from workbench.nodes.balance import BalanceNode
from workbench.nodes.binning import BinningNode
from workbench.nodes.derive import DeriveNode
from workbench.nodes.exploring import EXPLORING
from workbench.nodes.exports import EXPORTS
from workbench.nodes.feature_selection import FeatureSelectionNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.large import LargeSource
from workbench.nodes.merge import MergeNode
from workbench.nodes.modeling import modeling_node
from workbench.nodes.nugget import NuggetNode
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.reclassify import ReclassifyNode
from workbench.nodes.records import DistinctNode, SampleNode, SortNode
from workbench.nodes.scaling import NormalizeNode, PcaNode
from workbench.nodes.select import SelectNode
from workbench.nodes.sources import SOURCES
from workbench.nodes.type import TypeNode
from workbench.stream.node import Node, Palette

MODELING_NODES = {key: modeling_node(learner) for key, learner in LEARNERS.items()}

_KINDS: list[type[Node]] = [
    *SOURCES,
    LargeSource,
    SelectNode,
    SampleNode,
    SortNode,
    DistinctNode,
    BalanceNode,
    AggregateNode,
    MergeNode,
    AppendNode,
    TypeNode,
    PartitionNode,
    FilterNode,
    DeriveNode,
    FillerNode,
    ReclassifyNode,
    BinningNode,
    NormalizeNode,
    PcaNode,
    *MODELING_NODES.values(),
    FeatureSelectionNode,
    AutoModelNode,
    NuggetNode,
    TableNode,
    AnalysisNode,
    *EXPLORING,
    *EXPORTS,
]

NODES = {kind.key: kind for kind in _KINDS}


def palette_nodes(palette: Palette) -> list[type[Node]]:
    return [kind for kind in _KINDS if kind.palette is palette and kind.listed]
