"""The Distribution's view, which generates a Balance node for its field."""

from workbench.exploring.distribution import DistributionReport
from workbench.gui.views.output.report import ReportPanel
from workbench.language import _
from workbench.nodes.balance import BalanceNode


class DistributionPanel(ReportPanel):
    def offers(self) -> list[tuple[str, object | None]]:
        assert isinstance(self.report, DistributionReport)
        name = self.report.field.name
        return [
            (_("Balance by Copying Records of Small Classes"), BalanceNode(field=name, method="boost")),
            (_("Balance by Dropping Records of Large Classes"), BalanceNode(field=name, method="reduce")),
        ]
