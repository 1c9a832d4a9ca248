"""A Bayes net's structure and probability tables."""

from dataclasses import dataclass

from workbench.data.fields import Field
from workbench.data.values import label
from workbench.language import _
from workbench.models.statistical.bayes import BayesModel, Variable
from workbench.reporting.models.sections import Listing, state_text
from workbench.reporting.report import Column, Section, Sheet

_MOST_CELLS = 300_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Network(Section):
    """Its nodes are the target, at 0, and then the model's variables."""

    model: BayesModel

    @property
    def names(self) -> list[str]:
        return [
            self.model.target.name,
            *(_field(self.model, each.slot).name for each in self.model.variables),
        ]

    @property
    def parents(self) -> list[int]:
        """Of each node, the input that it depends on, or else the target."""
        places = {each.slot: place for place, each in enumerate(self.model.variables, 1)}
        return [0, *(0 if each.parent is None else places[each.parent] for each in self.model.variables)]

    def caption(self, node: int) -> str:
        names = self.names
        given = ", ".join(names[each] for each in dict.fromkeys((0, self.parents[node])))
        return f"P({names[node]} | {given})" if node else f"P({names[0]})"

    def table(self, node: int) -> Sheet:
        """A row for each state of the parents; its probabilities sum to 1."""
        model, classes = self.model, _classes(self.model)
        if not node:
            shares = model.priors.tolist()
            return Sheet(
                (
                    Column(model.target.name, classes, "text"),
                    Column(_("Probability"), shares, "ratio", "", shares),
                )
            )
        variable = model.variables[node - 1]
        given = _states(model, variable.parent)
        columns = [Column(model.target.name, [each for each in classes for _state in given], "text")]
        if variable.parent is not None:
            columns.append(Column(_field(model, variable.parent).name, given * len(classes), "text"))
        by_state = variable.table.reshape(-1, variable.table.shape[2]).T.tolist()
        states = zip(_states(model, variable.slot), by_state, strict=True)
        return Sheet((*columns, *(Column(state, shares, "ratio", "", shares) for state, shares in states)))


def bayes_sections(model: BayesModel) -> list[Section]:
    network = Network("", model=model)
    names, parents = network.names, network.parents
    columns = [
        Column(_("Field"), names[1:], "text"),
        Column(
            _("Depends on"),
            [", ".join(names[each] for each in sorted({0, up})) for up in parents[1:]],
            "text",
        ),
    ]
    priors = ", ".join(
        f"{name} {share:.3f}" for name, share in zip(_classes(model), model.priors, strict=True)
    )
    note = _("Prior probabilities: {priors}.").format(priors=priors)
    return [
        Network(_("Network"), sheet=Sheet(tuple(columns)), notes=(note,), model=model),
        _all_tables(model),
    ]


def _all_tables(model: BayesModel) -> Section:
    shown: list[Variable] = []
    cells = 0
    for variable in model.variables:
        if (cells := cells + variable.table.size) <= _MOST_CELLS:
            shown.append(variable)
    rows = [
        (f"{_field(model, each.slot).name}: {state}", given, shares)
        for each in shown
        for parent_state, table in zip(
            _states(model, each.parent), each.table.transpose(1, 2, 0), strict=True
        )
        for given in ["" if each.parent is None else f"{_field(model, each.parent).name}: {parent_state}"]
        for state, shares in zip(_states(model, each.slot), table.tolist(), strict=True)
    ]
    columns = [Column(_("Value"), [row[0] for row in rows], "text")]
    if any(row[1] for row in rows):
        columns.append(Column(_("Given"), [row[1] for row in rows], "text"))
    columns += [
        Column(name, [row[2][at] for row in rows], "ratio") for at, name in enumerate(_classes(model))
    ]
    notes = [
        _("The probability of each value, in each class of “{target}”.").format(target=model.target.name)
    ]
    if len(shown) < len(model.variables):
        notes.append(_("Only the first {count:,} fields are listed.").format(count=len(shown)))
    return Listing(_("Probabilities"), sheet=Sheet(tuple(columns)), notes=tuple(notes))


def _field(model: BayesModel, slot: int) -> Field:
    return model.inputs[model.encoding.stated[slot]]


def _states(model: BayesModel, slot: int | None) -> list[str]:
    if slot is None:
        return [""]
    coding = model.encoding.codings[model.encoding.stated[slot]]
    return [state_text(_field(model, slot), state, coding.cuts) for state in coding.states]


def _classes(model: BayesModel) -> list[str]:
    return [label(model.target.values[each]) for each in model.classes]
