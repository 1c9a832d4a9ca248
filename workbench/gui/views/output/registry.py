"""Which view shows which kind of report."""

from workbench.exploring.audit import AuditReport
from workbench.exploring.distribution import DistributionReport
from workbench.gui.views.output.audit import AuditPanel
from workbench.gui.views.output.distribution import DistributionPanel
from workbench.gui.views.output.leaderboard import LeaderboardPanel
from workbench.gui.views.output.ranking import RankingPanel
from workbench.gui.views.output.report import ReportPanel
from workbench.nodes.auto_model import Leaderboard
from workbench.nodes.feature_selection import Ranking
from workbench.reporting.report import Report

_VIEWS: dict[type[Report], type[ReportPanel]] = {
    Report: ReportPanel,
    AuditReport: AuditPanel,
    DistributionReport: DistributionPanel,
    Ranking: RankingPanel,
    Leaderboard: LeaderboardPanel,
}


def view_for(kind: type[Report]) -> type[ReportPanel]:
    """That of the nearest base class, for a kind that has none of its own."""
    return next(_VIEWS[base] for base in kind.__mro__ if base in _VIEWS)
