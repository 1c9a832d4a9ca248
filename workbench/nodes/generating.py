"""Nodes made from a model: a Select of a branch or rule, and a Filter of the fields that it uses."""

from collections.abc import Sequence

from workbench.data.fields import Field, Level, Role, Schema, Storage, Value
from workbench.data.values import number_text, positions
from workbench.models.conditions import Condition, Rule, merged
from workbench.models.model import Model
from workbench.models.tree_model import TreeModel
from workbench.nodes.filter import FilterNode
from workbench.nodes.select import Learnt, SelectNode
from workbench.steps import sql


def select_branch(model: TreeModel, node: int, trial: int, schema: Schema) -> SelectNode:
    """The records that reach a node. `schema` is that of the records to select from."""
    plain, guarded = [], []
    for child in model.trees[trial].path(node):
        if condition := model.condition(child, trial):
            if text := _with_detours(model, int(child), trial, condition, schema):
                guarded.append(text)
            else:
                plain.append(condition)
    return _select(model, [*(_written(each, schema) for each in merged(plain)), *guarded])


def select_rule(model: TreeModel, rule: Rule, trial: int, schema: Schema) -> SelectNode:
    if rule.node is not None:
        return select_branch(model, rule.node, trial, schema)
    return _select(model, [_written(condition, schema) for condition in rule.conditions])


def filter_used(model: Model, schema: Schema) -> FilterNode:
    """The target, the weight and the partition stay too."""
    used = {model.target.name, model.learner.weight_field, *(field.name for field in model.used_fields)}
    drop = (field.name for field in schema if field.name not in used and field.role is not Role.PARTITION)
    has_chosen = len(model.used_fields) < len(model.inputs)
    return FilterNode(drop=tuple(drop), chosen_by=model if has_chosen else None)


def _select(model: Model, clauses: list[str]) -> SelectNode:
    learnt = Learnt(clauses=tuple(clauses), witnesses=model.witnesses) if model.witnesses else None
    return SelectNode(condition="\nAND ".join(clauses) or "TRUE", learnt_from=learnt)


def _with_detours(model: TreeModel, child: int, trial: int, condition: Condition, schema: Schema) -> str:
    """The way into a child through surrogates or by default; empty if these records need no such way."""
    tree, field = model.trees[trial], condition.field
    parent = int(tree.parents[child])
    branch = child - int(tree.nodes["child"][parent])
    by_default, surrogates = bool(tree.nodes["fallback"][parent] == branch), tree.surrogates(parent)
    placed = [each for other in tree.children(parent) if (each := model.condition(other, trial))]
    if not (by_default or surrogates) or _places_all(placed, schema.get(field.name, field)):
        return ""
    cases = [
        (_written(condition, schema), True),
        (_any_of([each for each in placed if each != condition], schema), False),
    ]
    for surrogate in surrogates:
        sides = (model.branch_condition(tree, surrogate, side) for side in (branch, 1 - branch))
        cases += zip((_written(side, schema) for side in sides), (True, False), strict=True)
    lines = "".join(f"\n  WHEN {text} THEN {sql.literal(verdict)}" for text, verdict in cases)
    return f"CASE{lines}\n  ELSE {sql.literal(by_default)} END"


def _places_all(branches: list[Condition], found: Field) -> bool:
    """Whether every record of the table meets the condition of one of the branches."""
    field = branches[0].field
    takes_missing = any(each.or_missing or each.operator == "missing" for each in branches)
    if (found.missing_share or set(field.missing_codes) - set(found.missing_codes)) and not takes_missing:
        return False
    routed = [value for each in branches for value in each.values]
    return not field.is_categorical or bool(found.values and (positions(found.values, routed) >= 0).all())


def _any_of(conditions: list[Condition], schema: Schema) -> str:
    return " OR ".join(_written(each, schema) for each in conditions)


def _written(condition: Condition, schema: Schema) -> str:
    field, found = condition.field, schema.get(condition.field.name, condition.field)
    name = sql.written(field.name)
    for code in (code for code in field.missing_codes if code not in found.missing_codes):
        name = f"nullif({name}, {sql.value_of(code, found)})"
    if field.is_categorical:
        test = _among(name, condition.values, found) if condition.values else ""
        missing = f"NOT coalesce({_among(name, field.values, found)}, FALSE)"
        if found.values and (positions(found.values, field.values) >= 0).all():
            missing = f"{name} IS NULL"
    else:
        if found.storage is Storage.TEXT:
            name = f"CAST({name} AS {'TIMESTAMP' if field.is_date else 'DOUBLE'})"
        bounds = (each for each in condition.parts if each.values)
        test = " AND ".join(
            f"{name} {each.operator} {_bound(float(each.values[0]), field)}" for each in bounds
        )
        missing = f"{name} IS NULL"
    if condition.operator == "known":
        return "TRUE" if condition.or_missing else f"NOT ({missing})"
    if condition.operator == "missing":
        return missing
    return f"({test or 'FALSE'} OR {missing})" if condition.or_missing else test or "FALSE"


def _among(name: str, values: Sequence[Value], found: Field) -> str:
    """With the values as the table spells them, which may be "1.0" for a model's 1."""
    if found.values and found.level is not Level.CONTINUOUS:
        values = [
            value for value, at in zip(found.values, positions(found.values, values), strict=True) if at >= 0
        ]
    texts = [sql.value_of(value, found) for value in values]
    if len(texts) > 1:
        return f"{name} IN ({', '.join(texts)})"
    return f"{name} = {texts[0]}" if texts else "FALSE"


def _bound(number: float, field: Field) -> str:
    return sql.bound_of(number, field) if field.is_date else number_text(number, field)
