"""From a data file to a tested tree: the likely target, and the whole stream for it."""

import re

from workbench.data.fields import Field, Level, Role, Schema
from workbench.data.profile import as_target
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.nodes.outputs import AnalysisNode, TableNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.registry import MODELING_NODES
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.stream.node import Node
from workbench.stream.stream import Stream

MOST_CODED_CLASSES = 10
"""A target of so few whole numbers is taken for class codes."""

_FEWEST_RECORDS_TO_HOLD_OUT = 50
_STEP_ACROSS, _STEP_DOWN = 120.0, 55.0
_TARGET_NAME = re.compile(
    r"(target|label|outcome|response|churn(ed)?|survived|diagnosis|species|attrition|exited|"
    r"目标|目標|标签|標籤|结果|結果|因变量|是否流失|是否违约)(变量|變量)?",
    re.IGNORECASE,
)
# These name inputs as often as targets: a passenger's class, a coordinate, a product's category.
_WEAK_TARGET_NAME = re.compile(r"class|y|类别|類別|分类|分類", re.IGNORECASE)


def target_choices(schema: Schema) -> list[Field]:
    """The fields that a model could predict."""
    return [
        field
        for field in schema
        if not field.is_date
        and field.role is not Role.PARTITION
        and (len(field.values) > 1 if field.is_categorical else field.low != field.high)
    ]


def suggest_target(schema: Schema) -> str | None:
    """A field that is named like a target; otherwise the last, where tables usually keep it."""
    choices = [field for field in target_choices(schema) if field.role is not Role.NONE]
    if not choices:
        return None

    def likelihood(field: Field) -> tuple[bool, ...]:
        named_like_classes = _has_classes(field) and bool(_WEAK_TARGET_NAME.fullmatch(field.name))
        return (
            field.role is Role.TARGET,
            bool(_TARGET_NAME.fullmatch(field.name)),
            named_like_classes and not _has_classes(choices[-1]),
            field.missing_share < 0.5,
        )

    return max(reversed(choices), key=likelihood).name


def check_target(field: Field) -> None:
    if field.level is Level.TYPELESS:
        message = _("“{name}” has too many different values to be the target. Choose another field.")
        raise WorkbenchError(message.format(name=field.name))


def build_stream(source: Node, schema: Schema, target: str, records: int | None = None) -> Stream:
    """C5.0 for classes, C&RT for a number. A table too small to spare test records is cross-validated."""
    field = schema[target]
    check_target(field)
    has_classes = _has_classes(field)
    level = Level.NOMINAL if has_classes and not as_target(field).is_categorical else None
    chain: list[Node] = [source, TypeNode(edits=(FieldEdit(name=target, role=Role.TARGET, level=level),))]
    if records is None or records >= _FEWEST_RECORDS_TO_HOLD_OUT:
        chain.append(PartitionNode())
    chain.append(MODELING_NODES["c50" if has_classes else "cart"]())
    stream = Stream()
    last = None
    for column, node in enumerate(chain):
        last = stream.add(node, (column * _STEP_ACROSS, 0.0), after=last)
    stream.add(AnalysisNode(), (len(chain) * _STEP_ACROSS, -_STEP_DOWN), after=last)
    stream.add(TableNode(), (len(chain) * _STEP_ACROSS, _STEP_DOWN), after=last)
    return stream


def _has_classes(field: Field) -> bool:
    return field.is_categorical or 0 < len(field.values) <= MOST_CODED_CLASSES
