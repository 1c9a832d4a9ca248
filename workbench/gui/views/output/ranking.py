"""Feature Selection's ranking."""

from workbench.gui.views.output.report import ReportPanel
from workbench.language import _
from workbench.nodes.filter import FilterNode


class RankingPanel(ReportPanel):
    def offers(self) -> list[tuple[str, object | None]]:
        return [(_("Filter Dropping the Fields Set Aside"), FilterNode(drop_screened=True))]
