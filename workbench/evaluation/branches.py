"""The models before an output node: one after another in a branch, or in branches side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.data.table import Table
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Scoring
from workbench.language import _

Branch = tuple[Table, Sequence[Scoring]]
"""A table, and where its predictions came from."""


@dataclass(frozen=True, eq=False)
class Entrant:
    """A model and the records that it is judged on."""

    title: str
    """Tells it from the others."""
    table: Table
    scoring: Scoring


def entrants(branches: Sequence[Branch]) -> list[Entrant]:
    found: list[tuple[int, Table, Scoring]] = []
    for number, (table, scorings) in enumerate(branches, 1):
        present = [scoring for scoring in scorings if scoring.field in table.schema]
        if not present:
            message = _(
                "There are no predictions to analyse. Put a modeling node or a model nugget before this node."
            )
            if len(branches) > 1:
                message = _(
                    "Input {number} brings no predictions. Link a model in its place, or remove the link."
                )
            raise WorkbenchError(message.format(number=number))
        # A model that stands before the fork comes in by every branch.
        met = {scoring for _number, other, scoring in found if other.frame.index.equals(table.frame.index)}
        found += [(number, table, scoring) for scoring in present if scoring not in met]
    summaries = Counter(scoring.model.summary() for _number, _table, scoring in found)
    fields = Counter((scoring.model.summary(), scoring.field) for _number, _table, scoring in found)

    def title(number: int, scoring: Scoring) -> str:
        summary = scoring.model.summary()
        if fields[summary, scoring.field] > 1:
            return f"{summary} ({_('{field}, input {number}').format(field=scoring.field, number=number)})"
        return f"{summary} ({scoring.field})" if summaries[summary] > 1 else summary

    return [Entrant(title(number, scoring), table, scoring) for number, table, scoring in found]
