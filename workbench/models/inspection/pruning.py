"""What pruning weighed at a node. The branch is grown again, and put to the pruner's own functions."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from workbench.induction.gain.method import C50, ID3, GainMethod
from workbench.induction.pruning.complexity import rated
from workbench.induction.pruning.error_based import CUT, RAISED, collapsed, verdict
from workbench.induction.pruning.simple import Costs
from workbench.induction.pruning.weighing import Weighing, weigh_root
from workbench.induction.tree import Tree
from workbench.language import _, ngettext
from workbench.models.edits import Split, follow, path_to
from workbench.models.inspection.scene import Scene
from workbench.models.inspection.working import MOST_ROWS, Equation, Step, amount, decimal, joined
from workbench.task import Task


def by_error(
    scene: Scene, task: Task, confidence: float, raises: bool, budget: Callable[[Task], float] | None = None
) -> list[Step]:
    """`budget` is that of C5.0's global pruning, if there is any."""
    method, branch = scene.growth.method, _regrown(scene, task)
    assert isinstance(method, GainMethod)
    if collapse := _collapse_steps(scene, branch):
        return collapse
    if method.program != ID3:
        branch = collapsed(branch, method, scene.dataset.fields["levels"])
    regrows = method.program == C50 and not scene.trial
    weighing = weigh_root(
        scene.growth.grower, method, branch, scene.records, confidence, task, raises, regrows
    )
    branch, as_leaf, as_tree = weighing.tree, weighing.as_leaf, float(weighing.estimates[0])
    fate = verdict(as_leaf, as_tree, weighing.as_raised)
    is_cut, is_raised = fate == CUT, fate == RAISED
    if is_cut:
        text = _(
            "A leaf is expected to make {leaf} errors, "
            "and the branch {tree}. The branch is not worth keeping."
        )
    elif is_raised:
        text = _(
            "Given all the records, the subtree of its largest branch is expected to make {raised} errors, "
            "against {tree} for the whole branch and {leaf} for a leaf. "
            "So that subtree was raised into its place."
        )
    else:
        text = _(
            "The branch is expected to make {tree} errors, and a leaf {leaf}. The branch is worth keeping."
        )
    text = text.format(leaf=decimal(as_leaf), tree=decimal(as_tree), raised=decimal(weighing.as_raised))
    steps = [Step(_("Error-based pruning"), text), _estimates_step(scene, weighing, confidence)]
    if budget and not is_cut and not (is_raised and scene.actual is None):
        return [*steps, _global_step(scene, branch if scene.actual is None else None, budget, task)]
    if is_cut != (scene.actual is None) and not is_raised:
        steps.append(_fewer_records_step())
    return steps


def by_complexity(scene: Scene, task: Task) -> list[Step]:
    sequence, branch = scene.model.sequence, _regrown(scene, task)
    assert sequence
    if collapse := _collapse_steps(scene, branch):
        return collapse
    price, (worth, as_tree, added) = sequence.price(scene.tree), rated(branch, 0.0)[:, 0]
    title = _("Cost-complexity pruning")
    if not added:
        return [
            Step(
                title, _("The branch is purer, but makes as many errors as a leaf, so it goes at any price.")
            )
        ]
    as_leaf, leaves = branch.nodes["risk"][0], int(added) + 1
    if scene.actual is None:
        text = _(
            "At best the branch removes {worth} of error for each leaf it adds, "
            "and a leaf costs {price}. It was cut."
        )
    else:
        text = _(
            "The branch removes {worth} of error for each leaf it adds, "
            "and a leaf costs {price}. It was kept."
        )
    errors = _("Error is the sum of squares about the mean.")
    errors = (
        _("Error is the records misclassified, weighted by any costs and priors.")
        if scene.dataset.classes
        else errors
    )
    weakest = _("Weaker splits beneath it would go first, so it is judged without them.")
    root = float(scene.tree.nodes["risk"][0])
    equations = [
        Equation(_("Error as a leaf"), "", decimal(as_leaf)),
        Equation(_("Error with {count:,} leaves").format(count=leaves), "", decimal(as_tree)),
        Equation(
            _("Worth of a leaf"),
            f"({decimal(as_leaf)} − {decimal(as_tree)}) / ({leaves:,} − 1)",
            decimal(worth),
        ),
    ]
    source = _("The price is the complexity parameter, cp, times the root's error.")
    if sequence.validated_error:
        source = _(
            "Raising the price step by step gives {count:,} ever smaller trees. "
            "This is the least price that gives "
            "the one chosen; Live Pruning compares them all."
        ).format(count=len(sequence.cp))
    costing = Equation(
        _("Price of a leaf"), f"{decimal(sequence.cp[sequence.chosen])} × {decimal(root)}", decimal(price)
    )
    return [
        Step(title, text.format(worth=decimal(worth), price=decimal(price))),
        Step(_("What the branch is worth"), f"{errors} {weakest}", equations),
        Step(_("What a leaf costs"), source, [costing]),
    ]


def by_costs(
    scene: Scene,
    task: Task,
    method: Literal["pessimistic", "mdl", "reduced_error"],
    grown: Tree,
    costs: Costs,
) -> list[Step]:
    """For the methods that only cut back the grown tree, by a few costs for each node."""
    path = path_to(scene.tree, scene.node, scene.inputs)
    node, taken = follow(path, grown, scene.inputs)
    if taken < len(path) or grown.is_leaf[node]:
        text = _("This node was grown by hand, so it has no figures in the tree that the learner pruned.")
        return _collapse_steps(scene, _regrown(scene, task)) or [Step(_("Pruning"), text)]
    as_leaf, own, branches = (float(each[node]) for each in costs)
    errors, weight = amount(grown.nodes["risk"][node]), amount(grown.nodes["weight"][node])
    as_tree = Equation(_("As a branch"), f"{decimal(own)} + {decimal(branches)}", decimal(own + branches))
    if method == "pessimistic":
        title = _("Pessimistic pruning")
        how = _(
            "Each leaf is charged half an error. The branch must be better by more than its standard error."
        )
        spread = f"√({decimal(branches)} × ({weight} − {decimal(branches)}) / {weight})"
        equations = [
            Equation(_("As a leaf"), f"{errors} + ½", decimal(as_leaf)),
            Equation(_("The leaves' errors, and ½ for each"), "", decimal(branches)),
            Equation(_("Standard error"), spread, decimal(own)),
            as_tree,
        ]
    elif method == "mdl":
        title = _("Minimum description length")
        how = _(
            "Each node and each error costs one unit to describe, and a split also pays for stating its test."
        )
        equations = [
            Equation(_("As a leaf"), f"1 + {errors}", decimal(as_leaf)),
            Equation(_("The node and its test"), "", decimal(own)),
            Equation(_("Its pruned branches"), "", decimal(branches)),
            as_tree,
        ]
    else:
        title = _("Reduced-error pruning")
        how = _("Errors are counted on the training records that were held out from growing.")
        equations = [Equation(_("As a leaf"), "", decimal(as_leaf)), as_tree._replace(expression="")]
    text = _("A leaf costs {leaf}, and the branch {tree}. The branch was kept.")
    text = (
        _("A leaf costs {leaf}, and the branch {tree}. The branch was cut.")
        if costs.to_leaves[node]
        else text
    )
    outcome = text.format(leaf=decimal(as_leaf), tree=as_tree.result)
    return [Step(title, outcome), Step(_("The costs"), how, equations)]


def not_at_all(scene: Scene, task: Task) -> list[Step]:
    collapse = [] if scene.actual else _collapse_steps(scene, _regrown(scene, task))
    return collapse or [
        Step(_("No pruning"), _("Pruning is switched off, so the tree stands as it was grown."))
    ]


def _regrown(scene: Scene, task: Task) -> Tree:
    return scene.growth.grower.grow(scene.growth.method, scene.records, task, scene.depth)


def _collapse_steps(scene: Scene, branch: Tree) -> list[Step]:
    """Empty unless the learner drops this branch even before it prunes."""
    method = scene.growth.method
    if not isinstance(method, GainMethod) or method.program == ID3:
        return []
    if len(collapsed(branch, method, scene.dataset.fields["levels"])) > 1:
        return []
    text = _(
        "Grown in full, the branch still misclassifies {tree} records, against {leaf} for a leaf. "
        "A split that saves no errors is dropped before pruning begins."
    )
    risks = branch.nodes["risk"]
    step = Step(
        _("No errors saved"), text.format(tree=amount(risks[branch.is_leaf].sum()), leaf=amount(risks[0]))
    )
    return [step, _fewer_records_step()] if scene.actual else [step]


def _fewer_records_step() -> Step:
    text = _(
        "The tree has it otherwise, because the decision was taken on other records than these: "
        "before pruning raised this branch or merged it with its like, or before an edit by hand."
    )
    return Step(_("Decided earlier"), text)


def _estimates_step(scene: Scene, weighing: Weighing, confidence: float) -> Step:
    tree, estimates = weighing.tree, weighing.estimates
    names = scene.branch_names(Split.of(tree, 0, scene.inputs))
    errors, weight = float(tree.nodes["risk"][0]), float(tree.nodes["weight"][0])
    leaves = tree.summed_up(1 * (tree.is_leaf & (tree.nodes["weight"] > 0)))
    seen = tree.summed_up(tree.nodes["risk"] * tree.is_leaf)
    table = [["", _("Records"), _("Leaves"), _("Errors seen"), _("Expected")]]
    table.append([_("As a leaf"), amount(weight), "1", amount(errors), decimal(weighing.as_leaf)])
    filled = [child for child in tree.children(0) if leaves[child]]
    branches = ((child, "↳ " + names[child - 1]) for child in filled[:MOST_ROWS])
    for node, name in [(0, _("As a branch")), *branches]:
        figures = amount(tree.nodes["weight"][node]), f"{leaves[node]:,}", amount(seen[node])
        table.append([name, *figures, decimal(estimates[node])])
    if weighing.raised >= 0:
        name = _("With {branch} raised").format(branch=names[weighing.raised - 1])
        table.append([name, amount(weight), f"{leaves[weighing.raised]:,}", "", decimal(weighing.as_raised)])
    text = _(
        "Errors on the training records flatter a tree. "
        "So each leaf is charged an upper limit for its errors, "
        "at a confidence of {confidence:.3g}% (z = {z:.4f}). "
        "The smaller choice wins unless it is over 0.1 worse."
    )
    count, shifted, z = amount(weight), amount(errors + 0.5), f"{weighing.deviate:.4f}"
    spread = f"{z} × √({shifted} × (1 − {shifted}/{count}) + {z}²/4)"
    limit = f"{count} × ({shifted} + {z}²/2 + {spread}) / ({count} + {z}²)"
    is_usual = 1 <= errors < weight - 0.5 and (scene.growth.method.plain == 1).all()
    is_sum = bool(np.isclose(estimates[filled].sum(), estimates[0]))
    equations = [
        Equation(_("As a leaf"), limit if is_usual else "", decimal(weighing.as_leaf)),
        Equation(
            _("As a branch"), joined(list(map(decimal, estimates[filled]))) * is_sum, decimal(estimates[0])
        ),
    ]
    if not is_sum:
        text += " " + _("Branches below the minimum size are estimated together, as one leaf.")
    text = text.format(confidence=100 * confidence, z=weighing.deviate)
    return Step(_("Expected errors"), text, equations, table)


def _global_step(scene: Scene, removed: Tree | None, budget: Callable[[Task], float], task: Task) -> Step:
    """`removed` is the branch that local pruning kept, where the tree has a leaf."""
    tree, node = (removed, 0) if removed else (scene.tree, scene.node)
    risks = tree.nodes["risk"]
    as_tree = tree.summed_up(risks * tree.is_leaf)[node]
    leaves = int(tree.summed_up(1 * (tree.is_leaf & (tree.nodes["weight"] > 1e-3)))[node])
    written = f"({amount(risks[node])} − {amount(as_tree)}) / ({leaves:,} − 1)"
    equations = [
        Equation(
            _("Errors added for each leaf saved"),
            written,
            decimal((risks[node] - as_tree) / max(leaves - 1, 1)),
        )
    ]
    text = _(
        "C5.0 then spends one standard error of the whole tree's errors on cutting its cheapest branches."
    )
    if not scene.trial:
        allowed = scene.remember("budget", lambda: budget(task))
        equations.append(Equation(_("Errors to spend"), "", decimal(allowed)))
        if removed and risks[node] - as_tree > allowed:
            return _fewer_records_step()
    if removed:
        outcome = ngettext("It cut this one, of {count} leaf.", "It cut this one, of {count} leaves.", leaves)
    else:
        outcome = _("They were spent before this one's turn came.")
    return Step(_("Global pruning"), f"{text} {outcome.format(count=leaves)}", equations)
