"""Trees and rule sets in JSON, a list for each column, and the checks that make a stranger's safe to use."""

from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from workbench.induction.rules.rule_set import RULE, VOTE_UNIT, RuleSet
from workbench.induction.tree import NODE, SPREAD, STAY, TEST, Ints, Longs, Structs, Tree
from workbench.language import N_


def _columns(structs: Structs) -> dict[str, list[float]]:
    """A column of zeros is left out."""
    first, *others = structs.dtype.names or ()
    return {name: structs[name].tolist() for name in (first, *others) if name == first or structs[name].any()}


def _array(values: Any, dtype: np.dtype[Any]) -> Any:
    given = np.array(values)
    if given.dtype.kind not in "if" or not (np.abs(given) < (2**31 if dtype.kind == "i" else np.inf)).all():
        raise ValueError(N_("a column does not hold usable numbers"))
    return given.astype(dtype)


def _structs(columns: Any, dtype: np.dtype[Any]) -> Structs:
    structs = np.zeros(len(columns[(dtype.names or ())[0]]), dtype)
    for name, values in columns.items():
        _require(len(values) == len(structs), N_("its columns differ in length"))
        structs[name] = _array(values, dtype[name])
    return structs


def _tests(stored: Any) -> tuple[Structs, Ints]:
    return _structs(stored["tests"], TEST), _array(stored["routes"], np.dtype(np.int32)).reshape(-1)


def _parsed(kind: type) -> PlainValidator:
    def parse(stored: Any) -> Any:
        if isinstance(stored, kind):
            return stored
        try:
            if kind is RuleSet:
                return RuleSet(
                    _structs(stored["rules"], RULE),
                    *_tests(stored),
                    int(stored["default"]),
                    int(stored["classes"]),
                )
            nodes = _structs(stored["nodes"], NODE)
            counts = _array(stored["counts"], np.dtype(float)).reshape(
                len(nodes), len(stored["counts"]) // (len(nodes) or 1)
            )
            return Tree(nodes, counts, *_tests(stored))
        except (TypeError, KeyError, AttributeError, OverflowError) as error:
            raise ValueError(f"a part is missing or of the wrong kind: {error}") from None

    return PlainValidator(parse)


def _tree_json(tree: Tree) -> dict[str, Any]:
    counts = tree.counts.reshape(-1).tolist()
    return {
        "nodes": _columns(tree.nodes),
        "counts": counts,
        "tests": _columns(tree.tests),
        "routes": tree.routes.tolist(),
    }


def _rule_set_json(rule_set: RuleSet) -> dict[str, Any]:
    return {
        "rules": _columns(rule_set.rules),
        "tests": _columns(rule_set.tests),
        "routes": rule_set.routes.tolist(),
        "default": rule_set.default,
        "classes": rule_set.classes,
    }


StoredTree = Annotated[Tree, _parsed(Tree), PlainSerializer(_tree_json)]
StoredRuleSet = Annotated[RuleSet, _parsed(RuleSet), PlainSerializer(_rule_set_json)]


def check_tree(tree: Tree, levels: Longs, classes: int, spreads: bool) -> None:
    """`levels` is the number of each input's categories, -1 if it is continuous."""
    nodes, inner = tree.nodes, ~tree.is_leaf
    branches, firsts = nodes["branches"], 1 + np.cumsum(nodes["branches"]) - nodes["branches"]
    _require((branches >= 0).all() and branches.sum() + 1 == len(tree), N_("its nodes do not form a tree"))
    _require(
        (nodes["child"] == firsts * inner).all() and (firsts > np.arange(len(tree))).all(),
        N_("its nodes are out of order"),
    )
    _require(
        tree.counts.shape[1] == classes and _within(nodes["label"], 0, max(classes, 1)),
        N_("its classes do not match"),
    )
    weights = nodes["weight"]
    _require(
        (tree.counts >= 0).all() and (weights >= 0).all() and (weights[inner] > 0).all() and weights[0] > 0,
        N_("a node has no weight"),
    )
    fallback = nodes["fallback"][inner]
    _require(
        (fallback == SPREAD).all() if spreads else _within(fallback, STAY, branches[inner]),
        N_("a fallback is no branch"),
    )
    _require(((nodes["tests"] > 0) == inner).all(), N_("a split has no test"))
    _check_tests(tree, nodes, branches, levels)
    _check_splits(tree, spreads)


def _check_splits(tree: Tree, spreads: bool) -> None:
    """A number is split in two, or in more by a run of rising thresholds with no surrogates."""
    tests, owners = tree.tests, tree.nodes.repeat(tree.nodes["tests"])
    splits, ranks = tests[owners["test"]], np.arange(len(tests)) - owners["test"]
    in_run = ((tests["route"] < 0) | (splits["route"] < 0)) & (owners["branches"] != 2)
    is_sound = (
        (owners["tests"] == owners["branches"] - 1)
        & (tests["field"] == splits["field"])
        & ((ranks == 0) | (tests["threshold"] > np.roll(tests["threshold"], 1)))
    )
    _require(
        is_sound[in_run].all() and not (spreads and in_run.any()),
        N_("its thresholds do not fit its branches"),
    )
    _require(not tests["flipped"][ranks == 0].any(), N_("a split is the wrong way round"))
    _require(
        _within(tests["missing"], 0, 1 + owners["branches"] * (ranks == 0) * (not spreads)),
        N_("missing values lead to no branch"),
    )


def check_rule_set(rule_set: RuleSet, levels: Longs, classes: int) -> None:
    rules = rule_set.rules
    _require(
        rule_set.classes == classes and _within(np.append(rules["label"], rule_set.default), 0, classes),
        N_("its classes do not match"),
    )
    _require(_within(rules["vote"], 0, VOTE_UNIT + 1), N_("a confidence is out of range"))
    _check_tests(rule_set, rules, np.ones(len(rules), np.int32), levels)


def _check_tests(holder: Tree | RuleSet, owners: Structs, branches: Ints, levels: Longs) -> None:
    tests, counts = holder.tests, owners["tests"]
    _require((counts >= 0).all() and counts.sum() == len(tests), N_("its tests do not add up"))
    _require(
        (owners["test"] == (np.cumsum(counts) - counts) * (counts > 0)).all(),
        N_("its tests are out of order"),
    )
    _require(
        _within(tests["field"], 0, len(levels)) and _within(tests["flipped"], 0, 2),
        N_("a test names no input"),
    )
    lengths = np.maximum(levels[tests["field"]], 0)
    starts = np.where(levels[tests["field"]] < 0, -1, np.cumsum(lengths) - lengths)
    _require(
        (tests["route"] == starts).all() and lengths.sum() == len(holder.routes),
        N_("its categories do not match"),
    )
    _require(
        _within(holder.routes, -1, np.repeat(np.repeat(branches, counts), lengths)),
        N_("a category leads to no branch"),
    )


def _within(values: Any, low: int, end: Any) -> bool:
    return bool(((values >= low) & (values < end)).all())


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
