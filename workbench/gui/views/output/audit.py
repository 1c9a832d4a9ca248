"""The Data Audit's view, which generates the nodes that mend what it found."""

from workbench.exploring.audit import AuditReport, Finding
from workbench.exploring.choosing import is_number
from workbench.gui.views.output.report import ReportPanel
from workbench.gui.views.rows import Index
from workbench.gui.views.selection import Selection
from workbench.language import _
from workbench.nodes.exploring import DistributionNode, HistogramNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.stream.node import Node


class AuditPanel(ReportPanel):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self.sheet.doubleClicked.connect(self._graph_row)

    def offers(self) -> list[tuple[str, object | None]]:
        audit = self.report
        assert isinstance(audit, AuditReport)
        chosen = [audit.findings[row] for row in self.sheet.chosen_rows()]
        gappy = _names([each for each in audit.to_fill if not chosen or each in chosen])
        poor, dropped = _names(audit.poor), _names(chosen)
        fill = (
            _("Filler for the Selected Inputs ({count})")
            if chosen
            else _("Filler for Inputs with Gaps ({count})")
        )
        return [
            (fill.format(count=len(gappy)), FillerNode(fields=gappy, method="median") if gappy else None),
            (
                _("Filter Dropping Incomplete and Constant Fields ({count})").format(count=len(poor)),
                FilterNode(drop=poor) if poor else None,
            ),
            (
                _("Filter Dropping the Selected Fields ({count})").format(count=len(dropped)),
                FilterNode(drop=dropped) if dropped else None,
            ),
            (_("Graph of the Selected Field"), _graph(chosen[0]) if len(chosen) == 1 else None),
        ]

    def _graph_row(self, index: Index) -> None:
        if isinstance(self.report, AuditReport):
            self.generated.emit(_graph(self.report.findings[self.sheet.figures.order[index.row()]]))


def _names(findings: list[Finding]) -> tuple[str, ...]:
    return tuple(each.field.name for each in findings)


def _graph(finding: Finding) -> Node:
    return (HistogramNode if is_number(finding.field) else DistributionNode)(field=finding.field.name)
